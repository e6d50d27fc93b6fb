import { randomUUID } from 'node:crypto'
import { type Phrase, phrase, phraseOf } from '../../../shared/phrase.ts'
import { type Git, openGit } from '../../folder/git.ts'
import { type Delta, deltaBetween, isEmpty } from './delta.ts'
import { checkOutOutside, replaceableOutside, stashesOutside, type Subfolder } from './outside.ts'
import { hasMoves, type Moves, planRepository } from './plan.ts'
import { isAround } from './repositories.ts'
import type { Repository, Snapshot } from './repository.ts'
import { checkWritable, moveRepository, moveStash, returnPruned, whatLeaves } from './restore.ts'
import { settleIndex } from './staging.ts'

interface Planned {
  git: Git
  /** Also finds what gc has taken from the repository. */
  reader: Git
  now: Snapshot
  moves: Moves
}

/** The way back for one repository: `begin`, then the files, then `finish`. */
export class Reversal {
  readonly deltas: Delta[]
  obstacle: Phrase | undefined
  readonly #repository: Repository
  readonly #place: Subfolder
  readonly #pack = randomUUID()
  #planned: Planned | undefined
  #outside: string[] = []

  private constructor(repository: Repository, root: string, deltas: Delta[]) {
    this.deltas = deltas
    this.#repository = repository
    this.#place = { worktree: repository.worktree, root }
  }

  /** It changes nothing yet. */
  static async plan(repository: Repository, root: string, deltas: Delta[]): Promise<Reversal> {
    const reversal = new Reversal(repository, root, deltas)
    reversal.obstacle = await reversal.#plan().catch(phraseOf)
    return reversal
  }

  get path(): string {
    return this.deltas[0]!.repository
  }

  get isNeeded(): boolean {
    return Boolean(this.obstacle) || hasMoves(this.#planned!.moves)
  }

  check(): void {
    checkWritable(this.#planned!.now, this.#planned!.moves)
  }

  async begin(): Promise<void> {
    const { git, reader, now, moves } = this.#planned!
    await returnPruned(git, reader, now, moves)
    const rewritten = new Set(this.deltas.flatMap(({ outside }) => outside ?? []))
    const candidates = moves.index.filter(({ key }) => rewritten.has(key))
    const outside = await replaceableOutside(git, this.#place, candidates)
    const leaving = await whatLeaves(git, now, moves)
    if (leaving.length > 0) await now.held.keep(this.#place.worktree, this.#pack, leaving)
    await moveRepository(git, now, moves)
    this.#outside = outside.map(({ key }) => key)
    await checkOutOutside(git, this.#place, outside)
  }

  /** A stash entry goes only once the work in it is back in the files. */
  async finish(areFilesBack: () => Promise<boolean>): Promise<void> {
    const { git, now, moves } = this.#planned!
    if (moves.stash) {
      const target = [...moves.stash]
      const leaving = now.stash.filter((each) => !target.includes(each))
      const isWorkBack = leaving.length === 0 || (await areFilesBack())
      for (const entry of leaving) {
        const isStranded = isAround(this.path) && (await stashesOutside(git, this.#place, entry))
        if (!isWorkBack || isStranded) target.push(entry)
      }
      await moveStash(git, now.stash, target)
    }
    if (moves.index.length > 0) await settleIndex(git, moves.index)
  }

  /** What has really changed since the plan, so that even half an undo can be taken back. */
  async result(): Promise<Delta | []> {
    const after = await this.#repository.snapshot()
    const place = { ...this.#place, repository: this.path }
    const delta = after && (await deltaBetween(place, this.#planned!.now, after))
    return delta && !isEmpty(delta) ? { ...delta, outside: this.#outside, pack: this.#pack } : []
  }

  async #plan(): Promise<Phrase | undefined> {
    const now = await this.#repository.snapshot()
    if (!now) return phrase('git:obstacle.gone')
    const reader = await now.held.reader(this.#place.worktree)
    const { moves, obstacle } = await planRepository(reader, this.deltas, now)
    this.#planned = { git: await openGit(this.#place.worktree), reader, now, moves }
    return obstacle
  }
}
