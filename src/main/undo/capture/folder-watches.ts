import { readdirSync } from 'node:fs'
import { ancestorsOf, childPath, parentPath } from '../../../shared/files.ts'
import type { Pacer } from '../../folder/index/pacer.ts'
import { decodeName, onDisk } from '../../files/raw-names.ts'
import { FolderWatcher } from '../../folder/watcher.ts'
import { isGitHousekeeping } from './coverage.ts'
import { isFolder, look } from './disk.ts'

/** Beyond this, looking at everything again is as cheap as going through the list. */
const MAX_CHANGED_PATHS = 100_000
/** Uncovered folders are watched only to name them, so they get few watches: the outer ones. */
const WATCHES_PER_UNCOVERED = 2000
const WATCHES_FOR_ALL_UNCOVERED = 6000
const STALE_CHANGE_MS = 10_000

/** What happened since the last look. */
export interface Activity {
  /** Null if events were lost. */
  paths: Set<string> | null
  /** The uncovered folders in which something changed. */
  touched: Set<string>
}

/** The watches on the covered folders, and on the outer parts of the uncovered ones. */
export class FolderWatches {
  readonly #root: string
  readonly #watcher: FolderWatcher
  readonly #covered = new Map<string, () => void>()
  readonly #uncovered = new Map<string, (() => void)[]>()
  readonly #unexplored = new Set<string>()
  #activity: Activity = { paths: new Set(), touched: new Set() }

  constructor(root: string, storeDir: string) {
    this.#root = root
    this.#watcher = new FolderWatcher(root, storeDir)
    this.#watcher.subscribe((path) => this.#note(path))
  }

  cover(folder: string): void {
    if (this.#covered.has(folder)) return
    const release = this.#watcher.watch(folder)
    this.release(folder)
    this.#covered.set(folder, release)
  }

  leaveUncovered(folder: string): void {
    if (this.#uncovered.has(folder)) return
    if (this.#uncovered.size >= WATCHES_FOR_ALL_UNCOVERED) return this.release(folder)
    const release = this.#watcher.watch(folder)
    this.release(folder)
    this.#uncovered.set(folder, [release])
    this.#unexplored.add(folder)
  }

  release(folder: string): void {
    this.#covered.get(folder)?.()
    for (const release of this.#uncovered.get(folder) ?? []) release()
    this.#covered.delete(folder)
    this.#uncovered.delete(folder)
    this.#unexplored.delete(folder)
  }

  sync(): Promise<void> {
    return this.#watcher.sync()
  }

  /** Whether the watcher reported the path, or may have. */
  hasNoticed(path: string): boolean {
    const { paths } = this.#activity
    return !paths || [...ancestorsOf(path), path].some((part) => paths.has(part))
  }

  take(): Activity {
    const activity = this.#activity
    this.#activity = { paths: new Set(), touched: new Set() }
    return activity
  }

  markLost(): void {
    this.#note(null)
  }

  /** Extends the watches into the uncovered folders that are new or have changed. */
  async explore(pacer: Pacer): Promise<void> {
    let inUse = this.#uncovered.values().reduce((sum, { length }) => sum + length, 0)
    for (const folder of Array.from(this.#unexplored)) {
      const releases = this.#uncovered.get(folder)
      if (!this.#unexplored.delete(folder) || !releases) continue
      const stale = releases.splice(1)
      inUse -= stale.length
      const allowance = Math.min(WATCHES_PER_UNCOVERED, WATCHES_FOR_ALL_UNCOVERED - inUse)
      const queue = isFolder(look(this.#root, folder)) ? [folder] : []
      for (const next of queue) {
        if (pacer.isDue) await pacer.pause()
        if (queue.length > allowance || this.#uncovered.get(folder) !== releases) break
        for (const inner of this.#foldersIn(next).slice(0, allowance - queue.length + 1)) {
          releases.push(this.#watcher.watch(inner))
          queue.push(inner)
        }
      }
      inUse += releases.length - 1
      for (const release of stale) release()
      if (this.#watcher.isExhausted) return this.#retreat()
    }
  }

  dispose(): void {
    this.#watcher.dispose()
  }

  /** Covered folders need the watches more. */
  #retreat(): void {
    const inner = [...this.#uncovered.values()].flatMap((releases) => releases.splice(1))
    for (const release of inner) release()
    this.#unexplored.clear()
  }

  #foldersIn(folder: string): string[] {
    try {
      return readdirSync(onDisk(this.#root, folder), { encoding: 'buffer', withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map((entry) => childPath(folder, decodeName(entry.name)))
    } catch {
      return []
    }
  }

  /** Windows also reports a new time of last access. */
  #wasOnlyRead(path: string): boolean {
    const sight = process.platform === 'win32' && look(this.#root, path)
    return typeof sight === 'object' && Date.now() - sight.ctimeMs > STALE_CHANGE_MS
  }

  #note(path: string | null): void {
    const activity = this.#activity
    if (path === null || activity.paths?.size === MAX_CHANGED_PATHS) activity.paths = null
    if (path === null) return
    if (this.#covered.has(parentPath(path))) return void activity.paths?.add(path)
    const folder = ancestorsOf(path).find((ancestor) => this.#uncovered.has(ancestor))
    if (folder === undefined || isGitHousekeeping(path)) return
    if (!activity.touched.has(folder) && this.#wasOnlyRead(path)) return
    activity.touched.add(folder)
    this.#unexplored.add(folder)
  }
}
