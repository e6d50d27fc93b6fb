// Plans what the sandbox must hide or keep read-only, so that no command gets past a deny rule.
import { join } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { StatCache } from '../files/stat-cache.ts'
import { Queue } from '../files/queue.ts'
import type { Folder } from '../folder/folder.ts'
import { worktreeAround } from '../shell/sandbox/git-paths.ts'
import type { Denied, Locked } from '../shell/sandbox/denied.ts'
import type { Mount } from '../shell/sandbox/layout.ts'
import { reachesOf } from './denied-paths.ts'
import { type Denial, DeniedSearch, keyOf, MAX_PATHS, tooMany } from './denied-search.ts'
import { GitCopies } from './git-copies.ts'

/** The patterns of deny rules. */
export interface Denials {
  read: string[]
  write: string[]
  /** Builds need these files, so only a search is kept from reading them. */
  search: string[]
}

const worktreesOf = async ({ root, inventory }: Folder): Promise<string[]> =>
  (await inventory.repositories()).concat(worktreeAround(root, new StatCache()) ?? [])

const denialsOf = (patterns: string[], roots: string[]): Denial[] =>
  patterns.flatMap((pattern) => reachesOf(pattern, roots).map((reach) => ({ pattern, reach })))

/** One open folder's denied paths. */
export class HiddenPaths {
  readonly #folder: Folder
  readonly #home: string
  readonly #added: () => Folder[]
  readonly #copies: GitCopies
  readonly #queue = new Queue()
  readonly #unreadable = new DeniedSearch('read')
  readonly #unwritable = new DeniedSearch('write')
  readonly #unsearchable = new DeniedSearch('search')

  /** `home` is the project's own folder, which commands in a worktree can read too. */
  constructor(folder: Folder, home: string, added: () => Folder[]) {
    this.#folder = folder
    this.#home = home
    this.#added = added
    this.#copies = new GitCopies(join(folder.dataDir, 'packs'))
  }

  plan({ read, write, search }: Denials, isSearch: boolean): Promise<Denied> {
    return this.#queue.run(async () => {
      const folders = [this.#folder, ...this.#added()]
      const open = folders.map(({ root }) => root)
      const roots = [...new Set([...open, this.#home])]
      const mounts = await this.#hidden(denialsOf(read, roots), folders, roots)
      if (!isSearch) return { mounts, locked: await this.#locked(write, open) }

      const [required, bulky] = [denialsOf(read, roots), denialsOf(search, roots)]
      const { paths } = await this.#unsearchable.find(required, bulky, roots)
      const known = new Set(mounts.map(({ path }) => path))
      for (const path of paths) {
        if (!known.has(path)) mounts.push({ path, access: 'hidden', isClosed: false })
      }
      if (mounts.length > 2 * MAX_PATHS) throw tooMany([...required, ...bulky])
      return { mounts }
    })
  }

  async #hidden(denials: Denial[], folders: Folder[], roots: string[]): Promise<Mount[]> {
    if (denials.length === 0) return []
    const worktrees = new Set((await Promise.all(folders.map(worktreesOf))).flat())
    const { paths } = await this.#unreadable.find(denials, [], roots)
    const isDenied = (path: string) => denials.some(({ reach }) => reach.covers(path))
    const mounts: Mount[] = []
    for (const worktree of worktrees) {
      mounts.push(...(await this.#copies.mounts(worktree, keyOf(denials), isDenied)))
    }
    // Blanks are made anew when a file changes, so they are kept for projects in which git needs them.
    const isInGit = mounts.length > 0
    for (const path of paths) {
      mounts.push(isInGit ? this.#copies.blankFor(path) : { path, access: 'hidden' })
    }
    if (mounts.length > 2 * MAX_PATHS) throw tooMany(denials)
    return mounts
  }

  /** Only the open folders are searched, since all else is read-only anyway. */
  async #locked(patterns: string[], open: string[]): Promise<Locked> {
    const basesFor = (base: string) =>
      open.some((root) => isWithin(root, base))
        ? [base]
        : open.filter((root) => isWithin(base, root))
    const denials = denialsOf(patterns, open).filter(({ reach }) => basesFor(reach.base).length > 0)
    const narrowed = denials.flatMap(({ pattern, reach }) =>
      basesFor(reach.base).map((base) => ({ pattern, reach: { ...reach, base } })),
    )
    const { paths, leftOut } = await this.#unwritable.find([], narrowed, open)
    const globs = denials.map(({ reach: { base, glob } }) => ({ base, glob }))
    return { paths, watched: leftOut, globs }
  }
}
