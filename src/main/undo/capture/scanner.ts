import type { Stats } from 'node:fs'
import { ancestorsOf, childPath } from '../../../shared/files.ts'
import type { Uncovered } from '../../../shared/changes.ts'
import { stampOf } from '../../files/stamp.ts'
import type { Pacer } from '../../folder/index/pacer.ts'
import type { Entries } from '../store/entries.ts'
import { type Coverage, isOftenGenerated } from './coverage.ts'
import { isFolder, list, look, lookListed, type Sight } from './disk.ts'
import type { FolderWatches } from './folder-watches.ts'
import { IgnoredFolders } from './ignored-folders.ts'
import { LISTED, type Observation, type Snapshot } from './snapshot.ts'

export interface ScanParts {
  root: string
  entries: Entries
  snapshot: Snapshot
  coverage: Coverage
  watches: FolderWatches
  maxEntries: number
}

export interface Scan extends Observation {
  /** At an opening, whatever was left out gets another chance. */
  isOpening: boolean
  pacer: Pacer
  /** Called for each folder that is left out, and each one listed with its number of entries. */
  onFolder?(entries: number, skipped?: Uncovered['reason']): void
  /** Called for a folder a little before it is looked at. */
  onUpcoming?(folder: string): void
}

const UPCOMING_FOLDERS = 100

interface Visit {
  folder: string
  scan: Scan
}

/** Walks the folder, or parts of it, and shows the snapshot whatever differs from its picture. */
export class Scanner {
  readonly #parts: ScanParts

  constructor(parts: ScanParts) {
    this.#parts = parts
  }

  /** Brings these paths, and all below them, up to date. '' is the whole folder. */
  async update(paths: Set<string>, scan: Scan): Promise<void> {
    const { root, snapshot, coverage } = this.#parts
    const queue: Visit[] = []
    for (const path of paths) {
      if (coverage.isOwnData(path) && path) continue
      if (ancestorsOf(path).some((ancestor) => paths.has(ancestor))) continue
      const sight = look(root, path)
      if (!path || isFolder(sight)) queue.push({ folder: path, scan })
      else snapshot.observe(path, sight, scan)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    // Outer folders come first, so a limit cuts off the deepest.
    const upcoming = () => queue.map(({ folder }) => folder).filter(isOftenGenerated)
    const ignored = new IgnoredFolders(root, upcoming)
    let announced = 0
    for (const [at, visit] of queue.entries()) {
      for (; announced < Math.min(queue.length, at + UPCOMING_FOLDERS); announced++) {
        scan.onUpcoming?.(queue[announced]!.folder)
      }
      await this.#visit(visit, queue, ignored)
    }
  }

  /** The files that differ from their stamps. It changes nothing, so it can run beside a call. */
  async findStale(pacer: Pacer): Promise<string[]> {
    const { root, entries } = this.#parts
    const stale: string[] = []
    const queue = ['']
    for (const folder of queue) {
      const stamps = entries.stampsIn(folder)
      for (const name of new Set([...stamps.keys(), ...(list(root, folder) ?? [])])) {
        const path = childPath(folder, name)
        const sight = lookListed(root, path)
        const stamp = stamps.get(name)
        if (isFolder(sight) && stamp === LISTED) {
          if (!entries.get(path)?.state.skipped) queue.push(path)
        } else if (!isUnchanged(sight, stamp)) stale.push(path)
        if (pacer.isDue) await pacer.pause()
      }
    }
    return stale
  }

  async #visit({ folder, scan }: Visit, queue: Visit[], ignored: IgnoredFolders): Promise<void> {
    const { root, entries, snapshot, coverage } = this.#parts
    const wasSkipped = Boolean(entries.get(folder)?.state.skipped)
    const names = await this.#enter(folder, scan, ignored)
    if (!names) return
    // What a folder held while it was left out is new to us, but nobody's change.
    const inside: Scan = wasSkipped ? { ...scan, onStep() {} } : scan
    const stamps = entries.stampsIn(folder)
    const listed = new Set(names)
    for (const name of stamps.keys()) {
      const path = childPath(folder, name)
      if (!listed.has(name)) snapshot.observe(path, look(root, path), inside)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    for (const name of names) {
      const path = childPath(folder, name)
      if (coverage.isOwnData(path)) continue
      const sight = lookListed(root, path)
      if (isFolder(sight)) queue.push({ folder: path, scan: inside })
      else if (!isUnchanged(sight, stamps.get(name))) snapshot.observe(path, sight, inside)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
  }

  /** Watches and lists a folder. Null if it is left out, or is a folder no longer. */
  async #enter(folder: string, scan: Scan, ignored: IgnoredFolders): Promise<string[] | null> {
    const { root, entries, snapshot, watches, maxEntries } = this.#parts
    let skipped = folder ? await this.#reasonToSkip(folder, scan, ignored) : undefined
    const sight = look(root, folder)
    if (folder && !isFolder(sight)) {
      snapshot.observe(folder, sight, scan)
      return null
    }
    if (!skipped) watches.cover(folder)
    const names = skipped ? null : list(root, folder)
    const known = entries.get(folder)
    const isCovered = !folder || (known?.stamp === LISTED && !known.state.skipped)
    // A covered folder that cannot be read just now keeps what we know of it.
    if (!isCovered && !names) skipped ??= 'unreadable'
    if (!isCovered && names && entries.count + names.length > maxEntries) skipped = 'too-many'

    if (skipped) watches.leaveUncovered(folder)
    if (folder) snapshot.observeFolder(folder, sight as Stats, skipped, scan)
    scan.onFolder?.(skipped ? 0 : (names?.length ?? 0), skipped)
    return skipped ? null : names
  }

  async #reasonToSkip(
    folder: string,
    scan: Scan,
    ignored: IgnoredFolders,
  ): Promise<Uncovered['reason'] | undefined> {
    const { entries, coverage, maxEntries } = this.#parts
    const known = entries.get(folder)
    // A decision stands, or the records made under it could not be undone.
    if (known?.stamp === LISTED) {
      const { skipped } = known.state
      if (!skipped || (!scan.isOpening && skipped !== 'unreadable')) return skipped
    }
    const forbidden = coverage.forbids(folder)
    if (forbidden) return forbidden
    if (await coverage.isGenerated(folder, ignored)) return 'dependency-folder'
    return entries.count >= maxEntries ? 'too-many' : undefined
  }
}

function isUnchanged(sight: Sight, stamp: string | undefined): boolean {
  if (sight === 'hidden') return true
  return sight === 'absent' ? stamp === undefined : stamp === stampOf(sight)
}
