import { join } from 'node:path'
import { undoneIn } from '../../../shared/change-ids.ts'
import type { ChangeSummary } from '../../../shared/changes.ts'
import { phrase, UserError } from '../../../shared/phrase.ts'
import type { BroughtBack } from '../../../shared/api/review.ts'
import { isWithin } from '../../files/paths.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import { changesSince } from '../../folder/git-changes.ts'
import { openGit } from '../../folder/git.ts'
import { editedNote } from '../../log/edited-note.ts'
import type { Side } from '../../undo/state.ts'
import type { Conversation } from '../conversation.ts'
import type { Engine } from '../engine.ts'
import { type Put, putFiles } from '../review/put-files.ts'
import { bytesOf } from '../review/sides.ts'
import { gitOf } from '../review/source.ts'
import { someOf, submodulesIn } from './create.ts'
import { changesProject, CONFLICT_START, merge, type Versions, versionsOf } from './merge.ts'
import { fingerprintOf, type Meeting, Worktree } from './worktree.ts'

/** The project's version of a file that cannot hold markers lies beside it under this ending. */
const BESIDE = '.from-project'

type Conflict = Versions & { marked: Side | undefined }

/** Changes that undo cannot follow into the project: beyond its folder, or in a submodule. */
export async function beyondReach({ top, folder }: Worktree, commit: string): Promise<string[]> {
  const git = await openGit(top)
  const all = top === folder ? [] : await changesSince(git, top, commit)
  const names = all.map(({ path }) => path).filter((path) => !isWithin(folder, join(top, path)))
  const wasAt = (path: string) =>
    git(['rev-parse', `${commit}:${path}`]).then(
      (hash) => String(hash).trim(),
      () => '',
    )
  for (const { path } of await submodulesIn(top)) {
    if (await hasOwnWork(join(top, path), await wasAt(path))) names.push(`${path}/`)
  }
  return names
}

async function hasOwnWork(submodule: string, commit: string): Promise<boolean> {
  if (!statsOf(join(submodule, '.git'))) return false
  const git = await openGit(submodule)
  const newer = () => git(['rev-list', '-1', '--all', '--not', '--remotes', '--tags', commit])
  if (!commit || (await newer()).length > 0) return true
  if ((await changesSince(git, submodule, commit)).length > 0) return true
  for (const inner of await submodulesIn(submodule))
    if (await hasOwnWork(join(submodule, inner.path), inner.commit)) return true
  return false
}

/** One press of Bring back. */
class Delivery {
  readonly #engine: Engine
  readonly #conversation: Conversation
  readonly #worktree: Worktree
  #commit = ''

  constructor(engine: Engine, conversation: Conversation) {
    this.#engine = engine
    this.#conversation = conversation
    this.#worktree = new Worktree(engine.services.dataDir, conversation.summary)
  }

  async run(): Promise<BroughtBack> {
    const worktree = this.#worktree
    const git = await gitOf(this.#conversation)
    this.#commit = (await worktree.base(git)).commit
    const meetings = Map.groupBy(
      worktree.meetings.filter((each) => this.#stands(each)),
      ({ path }) => path,
    )
    const [clean, conflicts] = [[] as (Versions & Put)[], [] as Conflict[]]
    const { copied } = worktree
    for (const found of await versionsOf(git, worktree, this.#commit, [...meetings.keys()])) {
      if (copied.includes(found.path)) continue
      const versions = this.#sinceLastMeeting(found, meetings.get(found.path))
      const merged = await merge(git, worktree.holder, versions)
      if ('marked' in merged) conflicts.push({ ...versions, ...merged })
      else if (changesProject(versions, merged))
        clean.push({ ...versions, from: versions.home, to: merged.result })
    }
    if (conflicts.length > 0) return this.#mark(conflicts)
    const left = await beyondReach(worktree, this.#commit)
    const words = phrase('review:worktree.notBrought', { names: someOf(left) })
    const outcome = clean.length > 0 ? await this.#apply(clean) : undefined
    if (left.length > 0)
      (outcome ?? this.#conversation).record({ type: 'notice', level: 'warning', words })
    return outcome ? { conversation: outcome.summary } : {}
  }

  #stands({ commit, by }: Meeting): boolean {
    const entries =
      by && orUndefined(() => this.#engine.conversation(by.conversationId).transcript.log.entries)
    return commit === this.#commit && !(by && entries && undoneIn([...entries]).has(by.changeId))
  }

  #sinceLastMeeting(versions: Versions, meetings: Meeting[] = []): Versions {
    const { path, work, home } = versions
    // A project's file that is again as it was has been taken back, by whatever means.
    const last = meetings.findLast(({ replaced }) => replaced !== fingerprintOf(home))
    if (!last) return versions
    const isOpen =
      bytesOf(work)?.includes(CONFLICT_START) || statsOf(join(this.#worktree.folder, path + BESIDE))
    if (last.replaced === undefined && isOpen)
      throw new UserError('review:worktree.unresolved', { path })
    return { ...versions, base: this.#worktree.load(last.side) }
  }

  #meet(path: string, side: Side, { id }: Conversation, changes: ChangeSummary | null): Meeting {
    const by = changes ? { conversationId: id, changeId: changes.id } : undefined
    return { path, side: this.#worktree.keep(side), commit: this.#commit, by }
  }

  /** The record lies in a conversation of the project's, so it can be undone after the worktree is gone. */
  async #apply(puts: (Versions & Put)[]): Promise<Conversation> {
    const engine = this.#engine
    const worktree = this.#worktree
    const target = engine.conversation((await engine.start(worktree.home, { isNew: true })).id)
    const title = this.#conversation.summary.title || worktree.name
    const log = (changes: ChangeSummary) => {
      const name = phrase('review:worktree.broughtTitle', { title })
      engine.rename(target.id, engine.services.translate(name))
      const action = 'brought-back'
      target.record({ type: 'edited', action, changes, told: editedNote(action, changes) })
    }
    const changes = await target
      .whileIdle(() => putFiles(target, puts, log))
      .catch(async (error) => {
        if (target.transcript.files.isUntouched) await engine.delete(target.id)
        throw error
      })
    worktree.note(
      puts.map(({ path, work, home }) => ({
        ...this.#meet(path, work, target, changes),
        replaced: fingerprintOf(home),
      })),
    )
    const words = phrase('review:worktree.brought', { count: puts.length })
    this.#conversation.record({ type: 'notice', level: 'info', words })
    return target
  }

  /** The project stays as it is. Its side of each conflict is written into the worktree. */
  async #mark(conflicts: Conflict[]): Promise<BroughtBack> {
    const conversation = this.#conversation
    const puts = conflicts.flatMap(({ path, work, home, marked }): Put[] => {
      if (marked) return [{ path, from: work, to: marked }]
      return home && home.type !== 'folder' ? [{ path: path + BESIDE, from: null, to: home }] : []
    })
    const changes = await putFiles(conversation, puts, (made) =>
      conversation.record({ type: 'edited', action: 'marked-conflicts', changes: made, told: '' }),
    )
    this.#worktree.note(
      conflicts.map(({ path, home }) => this.#meet(path, home, conversation, changes)),
    )
    const lines = conflicts.map(({ path, work, home, marked }) => {
      const kind = !home
        ? 'deletedThere'
        : !work && marked
          ? 'deletedHere'
          : marked
            ? 'marked'
            : 'beside'
      return this.#engine.services.translate(
        phrase(`review:worktree.conflict.${kind}`, { path, copy: path + BESIDE }),
      )
    })
    return { conflicts: lines }
  }
}

/** Merges a worktree's work into its project's files, all or nothing. Conflicts go to its agent. */
export async function bringBack(engine: Engine, conversation: Conversation): Promise<BroughtBack> {
  const outcome = await conversation.whileIdle(() => new Delivery(engine, conversation).run())
  if (outcome.conflicts) {
    const order = engine.services.translate(phrase('review:worktree.conflict.order'))
    await conversation.send({
      text: [order, '', ...outcome.conflicts.map((line) => `- ${line}`)].join('\n'),
    })
  }
  return outcome
}
