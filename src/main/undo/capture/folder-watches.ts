import { ancestorsOf, parentPath } from '../../../shared/files.ts'
import { statAt } from '../../folder/disk.ts'
import { isGitHousekeeping } from '../../folder/kinds.ts'
import type { Changes } from '../../folder/subscription.ts'

/** File times can be as coarse as two seconds. */
const CLOCK_SLACK_MS = 2100
const PATHS_PER_UNCOVERED = 200

/** Undo's subscription to the folder's watcher, which lives on the main thread. */
export interface WatchSource {
  watch(folders: string[]): unknown
  unwatch(folders: string[]): unknown
  changes(): Promise<Changes>
}

/** What happened since the last scan. */
interface Activity {
  /** Null if events were lost. */
  paths: Set<string> | null
  /** The uncovered folders in which something changed, each with some of its paths. */
  touched: Map<string, Set<string>>
}

/** Sorts the watcher's reports into paths to scan and uncovered folders to name. */
export class FolderWatches {
  readonly #root: string
  readonly #source: WatchSource
  readonly #watched = new Set<string>()
  readonly #isCovered = new Map<string, boolean>()
  #activity: Activity = { paths: new Set(), touched: new Map() }
  #news = new Set<string>()
  #syncedAt = Date.now()
  #syncs = 0

  constructor(root: string, source: WatchSource) {
    this.#root = root
    this.#source = source
  }

  async watch(folders: string[]): Promise<void> {
    const added = folders.filter((folder) => !this.#watched.has(folder))
    for (const folder of added) this.#watched.add(folder)
    if (added.length > 0) await this.#source.watch(added)
  }

  setCovered(folder: string, isCovered: boolean): void {
    this.#isCovered.set(folder, isCovered)
  }

  release(folder: string): void {
    this.#isCovered.delete(folder)
    if (this.#watched.delete(folder)) this.#source.unwatch([folder])
  }

  /** Resolves once every earlier change is known here. */
  async sync(): Promise<void> {
    const startedAt = Date.now()
    this.#syncs++
    try {
      this.receive(await this.#source.changes(), startedAt)
    } finally {
      this.#syncs--
    }
  }

  /** Whether changes may still be on their way here. */
  get isSyncing(): boolean {
    return this.#syncs > 0
  }

  receive({ paths, isComplete }: Changes, asOf = Date.now()): void {
    if (!isComplete) this.markLost()
    for (const path of paths) this.#note(path)
    this.#syncedAt = asOf
  }

  /** Whether the watcher reported the path, or may have. */
  hasNoticed(path: string): boolean {
    const { paths } = this.#activity
    return !paths || [...ancestorsOf(path), path].some((part) => paths.has(part))
  }

  take(): Activity {
    const activity = this.#activity
    this.#activity = { paths: new Set(), touched: new Map() }
    return activity
  }

  /** The paths that wait to be scanned. Null if events were lost. */
  get pending(): ReadonlySet<string> | null {
    return this.#activity.paths
  }

  get pendingTouched(): Activity['touched'] {
    return this.#activity.touched
  }

  /** The covered paths that were reported since this was last asked. */
  takeNews(): Set<string> {
    const news = this.#news
    this.#news = new Set()
    return news
  }

  markLost(): void {
    this.#activity.paths = null
  }

  #note(path: string): void {
    const { paths, touched } = this.#activity
    if (this.#isCovered.get(parentPath(path))) {
      this.#news.add(path)
      return void paths?.add(path)
    }
    const folder = ancestorsOf(path).find((ancestor) => this.#isCovered.get(ancestor) === false)
    if (folder === undefined || isGitHousekeeping(path)) return
    const inside = touched.get(folder) ?? new Set()
    if (this.#wasOnlyRead(path)) return
    // The latest tell most: a build first clears its folder, and then fills it.
    if (inside.size >= PATHS_PER_UNCOVERED) inside.delete(inside.values().next().value!)
    touched.set(folder, inside.add(path))
  }

  /** Windows also reports a new time of last access. */
  #wasOnlyRead(path: string): boolean {
    const stats = process.platform === 'win32' && statAt(this.#root, path)
    return typeof stats === 'object' && stats.ctimeMs < this.#syncedAt - CLOCK_SLACK_MS
  }
}
