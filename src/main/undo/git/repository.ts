import { basename, join, resolve } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { Queue } from '../../files/queue.ts'
import { identityOf, stampOf } from '../../files/stamp.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { entriesIn, isRacy, realOrSame, statsOf } from '../../files/stat.ts'
import { type Git, openGit } from '../../folder/git.ts'
import { outerRepository } from '../../shell/sandbox/git-paths.ts'
import type { HeldObjects } from './held-objects.ts'
import { gitLines } from './lines.ts'
import { type OperationFiles, readOperation } from './operation.ts'
import { readRefs, type Refs } from './refs.ts'
import { type Listing, readListing } from './staging.ts'

export interface GitFolders {
  /** Holds this working tree's HEAD and index. */
  own: string
  /** Holds what its working trees share. */
  common: string
}

export interface Snapshot extends Refs {
  folders: GitFolders
  held: HeldObjects
  index: Listing
  operation: OperationFiles
}

const REF_FILES = ['HEAD', 'packed-refs', 'logs/refs/stash', 'reftable/tables.list', 'worktrees']

/** Git replaces a ref by renaming, so the stamps of the folders tell of every change. */
const foldersBelow = (folder: string): string[] => [
  folder,
  ...entriesIn(folder).flatMap((entry) =>
    entry.isDirectory() ? foldersBelow(join(folder, entry.name)) : [],
  ),
]

/** Null if a further change could leave it as it is, as on a file system that counts in seconds. */
function stampOfAll(paths: string[]): string | null {
  const all = paths.map(statsOf)
  if (all.some((stats) => stats && stats.ctimeMs % 1000 === 0 && isRacy(stats))) return null
  return all.map((stats) => stats && stampOf(stats)).join()
}

/** Something that git has read, kept for as long as the files that it came from stay the same. */
class Reading<Value> {
  #last: { paths: string[]; stamp: string | null; value: Value } | undefined

  async get(listPaths: () => string[], read: () => Promise<Value>): Promise<Value> {
    const last = this.#last
    if (last?.stamp && last.stamp === stampOfAll(last.paths)) return last.value
    const paths = listPaths()
    const stamp = stampOfAll(paths)
    return (this.#last = { paths, stamp, value: await read() }).value
  }
}

/** One working tree. Looking at it again starts no program unless git's files have changed. */
export class Repository {
  readonly worktree: string
  readonly #root: string
  readonly #heldIn: (commonGitFolder: string) => HeldObjects
  readonly #looks = new Queue()
  #found:
    | { identity: string; folders?: GitFolders; refs: Reading<Refs>; index: Reading<Listing> }
    | undefined

  constructor(worktree: string, root: string, heldIn: (commonGitFolder: string) => HeldObjects) {
    this.#heldIn = heldIn
    this.worktree = worktree
    this.#root = root
  }

  /** Undefined if there is no repository that git can read. */
  snapshot(): Promise<Snapshot | undefined> {
    return this.#looks.run(() => this.#look()).catch(() => undefined)
  }

  async #look(): Promise<Snapshot | undefined> {
    const dotGit = statsOf(join(this.worktree, '.git'))
    if (!dotGit) return undefined
    let opening: Promise<Git> | undefined
    const git: Git = async (...args) => (await (opening ??= openGit(this.worktree)))(...args)
    // What could not be read is tried again once anything in it has changed.
    const identity = (isReadable: unknown) =>
      isReadable && dotGit.isDirectory() ? identityOf(dotGit) : stampOf(dotGit)
    if (this.#found?.identity !== identity(this.#found?.folders)) {
      const folders = await this.#locate(git).catch(() => undefined)
      this.#found = {
        identity: identity(folders),
        folders,
        refs: new Reading(),
        index: new Reading(),
      }
    }
    const { folders, ...readings } = this.#found
    if (!folders) return undefined
    const refPaths = () =>
      [...new Set([folders.own, folders.common])].flatMap((folder) => [
        ...REF_FILES.map((name) => join(folder, name)),
        ...foldersBelow(join(folder, 'refs')),
      ])
    const [refs, index] = await Promise.all([
      readings.refs.get(refPaths, () => readRefs(git)),
      readings.index.get(
        () => [join(folders.own, 'index')],
        () => readListing(git),
      ),
    ])
    const held = this.#heldIn(folders.common)
    // Objects that matter arrive with a ref or an entry of the index, and git has just read those.
    if (opening || !held.exists) await held.update().catch(() => {})
    return { ...refs, folders, held, index, operation: readOperation(folders.own) }
  }

  /** A command can write a `.git` that leads to any repository, which undo must not then change. */
  async #locate(git: Git): Promise<GitFolders | undefined> {
    const asked = ['rev-parse', '--show-toplevel', '--git-dir', '--git-common-dir']
    const [top, own = '', common = ''] = (await gitLines(git, asked)).map((path) =>
      realOrSame(resolve(this.worktree, path)),
    )
    const isInside = isWithin(this.#root, common) && isWithin(this.#root, own)
    const isOwn = basename(own) === '.git' && own === join(this.worktree, '.git') && own === common
    const isTrusted =
      isInside || isOwn || outerRepository(this.worktree, new StatCache())?.gitFolder === common
    return top === this.worktree && isTrusted ? { own, common } : undefined
  }
}
