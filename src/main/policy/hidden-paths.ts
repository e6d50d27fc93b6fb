// Finds what the sandbox must hide so that no command can read what the person's rules deny.
import { basename, join } from 'node:path'
import { UserError } from '../../shared/phrase.ts'
import { entriesIn } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { Queue } from '../files/queue.ts'
import type { Folder } from '../folder/folder.ts'
import { worktreeAround } from '../shell/sandbox/git-paths.ts'
import { isDependencyName } from '../folder/kinds.ts'
import { Pacer } from '../folder/pacer.ts'
import { walkDirectories } from '../folder/walk.ts'
import type { Mount } from '../shell/sandbox/layout.ts'
import { type Reach, reachesOf } from './denied-paths.ts'
import { GitCopies } from './git-copies.ts'

/** Bubblewrap takes 9,000 arguments, and each path needs a few. */
const MAX_HIDDEN = 1000
const MAX_FOLDERS = 200_000

/** The outermost paths that a pattern covers. */
async function find(pattern: string, reach: Reach, disk: StatCache): Promise<string[]> {
  if (reach.covers(reach.base)) return disk.stat(reach.base) ? [reach.base] : []
  const found: string[] = []
  let visited = 0
  // Installed packages are public, and stop working without a file such as their `cacert.pem`.
  const isSkipped = (name: string) =>
    (name === '.git' || isDependencyName(name)) && !pattern.includes(name)
  await walkDirectories([reach.base], {
    pacer: new Pacer(),
    visit(folder) {
      if (isSkipped(basename(folder)) && folder !== reach.base) return []
      if (!reach.mayEnter(folder) || !disk.stat(folder, true)) return []
      if (++visited > MAX_FOLDERS || found.length > MAX_HIDDEN) {
        throw new UserError('project:tooManyDenied', { pattern })
      }
      return entriesIn(folder).flatMap((entry) => {
        const path = join(folder, entry.name)
        if (entry.isSymbolicLink()) return []
        if (!reach.covers(path)) return entry.isDirectory() ? path : []
        found.push(path)
        return []
      })
    },
  })
  return found
}

const worktreesOf = async ({ root, inventory }: Folder): Promise<string[]> =>
  (await inventory.repositories()).concat(worktreeAround(root, new StatCache()) ?? [])

/** One open folder's denied paths. They are looked for again only when a folder on the way has changed. */
export class HiddenPaths {
  readonly #folder: Folder
  readonly #home: string
  readonly #added: () => Folder[]
  readonly #copies: GitCopies
  readonly #queue = new Queue()
  #found: { key: string; disk: StatCache; paths: string[] } | undefined

  /** `home` is the project's own folder, which commands in a worktree can read too. */
  constructor(folder: Folder, home: string, added: () => Folder[]) {
    this.#folder = folder
    this.#home = home
    this.#added = added
    this.#copies = new GitCopies(join(folder.dataDir, 'packs'))
  }

  mounts(patterns: string[]): Promise<Mount[]> {
    return this.#queue.run(async () => {
      const folders = [this.#folder, ...this.#added()]
      const roots = [...new Set([...folders.map(({ root }) => root), this.#home])]
      const worktrees = new Set((await Promise.all(folders.map(worktreesOf))).flat())
      const reaches = patterns.flatMap((pattern) =>
        reachesOf(pattern, roots).map((reach) => ({ pattern, reach })),
      )
      const key = JSON.stringify(reaches.map(({ pattern, reach }) => [pattern, reach.base]))
      if (this.#found?.key !== key || !this.#found.disk.isCurrent()) {
        const disk = new StatCache()
        const paths: string[] = []
        for (const { pattern, reach } of reaches) paths.push(...(await find(pattern, reach, disk)))
        this.#found = { key, disk, paths: [...new Set(paths)].sort() }
      }
      const isDenied = (path: string) => reaches.some(({ reach }) => reach.covers(path))
      const mounts: Mount[] = []
      for (const worktree of worktrees) {
        mounts.push(...(await this.#copies.mounts(worktree, key, isDenied)))
      }
      // Blanks are made anew when a file changes, so they are kept for projects in which git needs them.
      const isInGit = mounts.length > 0
      for (const path of this.#found.paths) {
        mounts.push(isInGit ? this.#copies.blankFor(path) : { path, access: 'hidden' })
      }
      if (mounts.length <= 2 * MAX_HIDDEN) return mounts
      throw new UserError('project:tooManyDenied', { pattern: patterns.join(', ') })
    })
  }
}
