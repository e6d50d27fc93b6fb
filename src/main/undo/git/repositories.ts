import { resolve } from 'node:path'
import { pathFrom } from '../../files/paths.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { statsOf } from '../../files/stat.ts'
import type { Folder } from '../../folder/folder.ts'
import { worktreeAround } from '../../shell/sandbox/git-paths.ts'
import { type Delta, deltaBetween, isEmpty } from './delta.ts'
import { HeldObjects } from './held-objects.ts'
import { rewrittenOutside } from './outside.ts'
import { Repository, type Snapshot } from './repository.ts'

/** Each costs a few programs at the first command, and some file stamps at every later one. */
const MAX_REPOSITORIES = 50
const CLOCK_SLACK_MS = 20

/** Every repository at one moment, by its path from the folder. */
export interface Survey {
  at: number
  snapshots: Map<string, Snapshot | undefined>
}

/** What `git init` began with. A clone, or a repository that was moved here, had no such start. */
function emptyStartOf(after: Snapshot, since: number): Snapshot | undefined {
  const { folders, checkout, remotes } = after
  const isNew = (statsOf(folders.common)?.birthtimeMs ?? 0) > since - CLOCK_SLACK_MS
  if (!isNew || remotes.size > 0 || !checkout.branch) return undefined
  const empty = { refs: new Map(), stash: [], index: '', operation: {} }
  return { ...after, ...empty, checkout: { branch: checkout.branch } }
}

/** The repositories in a folder, and the one around it. */
export class Repositories {
  readonly #folder: Folder
  readonly #known = new Map<string, Repository>()
  readonly #held = new Map<string, HeldObjects>()

  constructor(folder: Folder) {
    this.#folder = folder
  }

  at(path: string): Repository {
    const { root } = this.#folder
    const repository =
      this.#known.get(path) ?? new Repository(resolve(root, path), root, this.#heldIn)
    this.#known.set(path, repository)
    return repository
  }

  /** `isSynced` says that the watcher has only just delivered every change. */
  async survey(isSynced = false): Promise<Survey> {
    const { root, inventory } = this.#folder
    const at = Date.now()
    const around = worktreeAround(root, new StatCache())
    const within = await inventory.repositories(isSynced)
    const worktrees = new Set([...(around ? [around] : []), ...within])
    const paths = Array.from(worktrees, (worktree) => pathFrom(root, worktree))
    const snapshots: Survey['snapshots'] = new Map()
    for (const path of paths.slice(0, MAX_REPOSITORIES)) {
      snapshots.set(path, await this.at(path).snapshot())
    }
    return { at, snapshots }
  }

  async changesBetween(earlier: Survey, later: Survey): Promise<Delta[]> {
    const { root } = this.#folder
    const deltas: Delta[] = []
    /** Working trees of one repository see the same refs and stash, which count once. */
    const counted = new Set<string>()
    const isFirst = (...key: string[]) => counted.size < counted.add(key.join('\0')).size
    for (const [repository, after] of later.snapshots) {
      const before = earlier.snapshots.get(repository) ?? (after && emptyStartOf(after, earlier.at))
      if (!before || !after) continue
      const { worktree } = this.at(repository)
      const delta = await deltaBetween({ repository, worktree }, before, after)
      delta.refs = delta.refs.filter(({ key }) => isFirst(after.folders.common, key))
      if (delta.stash && !isFirst(after.folders.common)) delete delta.stash
      if (isAround(repository))
        delta.outside = rewrittenOutside({ worktree, root }, delta, earlier.at)
      if (!isEmpty(delta)) deltas.push(delta)
    }
    return deltas
  }

  readonly #heldIn = (common: string): HeldObjects => {
    const held = this.#held.get(common) ?? new HeldObjects(this.#folder.dataDir, common)
    this.#held.set(common, held)
    return held
  }
}

export const isAround = (repository: string): boolean => /^\.\.(\/|$)/.test(repository)
