import { hash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { UserError } from '../../../shared/phrase.ts'
import { JsonFile } from '../../files/json-file.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { replaceFile } from '../../files/replace-file.ts'
import { realOrSame } from '../../files/stat.ts'
import { answerOf, type Base, commitOf, shortRef } from '../../folder/git-branch.ts'
import { type Git, openGit } from '../../folder/git.ts'
import type { About } from '../../log/conversation-files.ts'
import type { Side } from '../../undo/state.ts'
import { bytesOf } from '../review/sides.ts'

const keptSide = z
  .object({ type: z.enum(['file', 'folder', 'link']), mode: z.int(), hash: z.string().nullable() })
  .nullable()
type KeptSide = z.infer<typeof keptSide>

/** A version of a file that the worktree and the project have both seen. The next merge starts from it. */
const meeting = z.object({
  path: z.string(),
  side: keptSide,
  /** The base commit at the time. */
  commit: z.string(),
  /** The change that brought them together. Once that is undone, this no longer counts. */
  by: z.object({ conversationId: z.string(), changeId: z.string() }).optional(),
  /** For work that was brought back: what the project had before. */
  replaced: z.string().optional(),
})
export type Meeting = z.infer<typeof meeting>

const record = z.object({
  start: z.string().optional(),
  /** What was copied from the project, by its path from the top. */
  copied: z.array(z.string()).optional(),
  meetings: z.array(meeting),
})

export const worktreesFolder = (dataDir: string): string => join(realOrSame(dataDir), 'worktrees')
export const branchFor = (name: string): string => `countersign/${name}`

export const fingerprintOf = (side: Side): string =>
  side ? `${side.type}:${side.bytes && hash('sha256', side.bytes)}` : ''

/** One of the app's git worktrees. It lies in `worktrees/NAME/`, beside what the app notes about it. */
export class Worktree {
  readonly name: string
  readonly holder: string
  /** The top of its working tree. */
  readonly top: string
  /** Where its conversations work: the top, or the same subfolder as `home` is. */
  readonly folder: string
  /** The project that it was made from. */
  readonly home: string
  readonly #file: JsonFile<z.infer<typeof record>>

  constructor(dataDir: string, { folder, worktreeOf }: Pick<About, 'folder' | 'worktreeOf'>) {
    const all = worktreesFolder(dataDir)
    const [name, topName] = pathFrom(all, folder).split('/')
    if (!worktreeOf || !isWithin(all, folder) || !name || !topName)
      throw new UserError('review:worktree.notOne')
    this.name = name
    this.holder = join(all, name)
    this.top = join(this.holder, topName)
    this.folder = folder
    this.home = worktreeOf
    this.#file = new JsonFile(join(this.holder, '.record.json'), 1, record)
  }

  /** The top of the project's working tree. */
  get homeTop(): string {
    return join(this.home, pathFrom(this.folder, this.top))
  }

  get meetings(): Meeting[] {
    return this.#file.read()?.meetings ?? []
  }

  /** By their paths from `folder`. */
  get copied(): string[] {
    return (this.#file.read()?.copied ?? []).map((path) =>
      pathFrom(this.folder, join(this.top, path)),
    )
  }

  begin(start: string | undefined, copied: string[]): void {
    this.#file.write({ start, copied, meetings: [] })
  }

  note(meetings: Meeting[]): void {
    this.#file.write({ ...this.#file.read(), meetings: [...this.meetings, ...meetings] })
  }

  keep(side: Side): KeptSide {
    if (!side) return null
    const name = side.bytes && hash('sha256', side.bytes)
    if (name && !existsSync(this.#pathOf(name))) replaceFile(this.#pathOf(name), bytesOf(side)!)
    return { type: side.type, mode: side.mode, hash: name }
  }

  load(side: KeptSide): Side {
    if (!side) return null
    const bytes = side.hash === null ? null : readFileSync(this.#pathOf(side.hash))
    return { type: side.type, mode: side.mode, bytes }
  }

  /** The newest commit that is no work of the worktree's own. */
  async base(git: Git): Promise<Base> {
    const project = await openGit(this.home)
    const [head, ref] = await Promise.all([
      commitOf(project, 'HEAD'),
      answerOf(project, 'symbolic-ref', '-q', 'HEAD'),
    ])
    // The project may have moved to a branch that lacks the commit where the worktree began.
    const known = [head, this.#file.read()?.start].filter((each) => each !== undefined)
    const commit = await answerOf(git, 'merge-base', 'HEAD', ...known)
    if (!commit) throw new UserError('review:noBase')
    return { commit, label: ref ? shortRef(ref) : commit.slice(0, 7) }
  }

  #pathOf(name: string): string {
    return join(this.holder, '.versions', name)
  }
}
