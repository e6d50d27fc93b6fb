import type { Stats } from 'node:fs'
import { childPath } from '../../../shared/files.ts'
import type { Uncovered, UndoLimits } from '../../../shared/changes.ts'
import { stampOf } from '../../files/stamp.ts'
import type { Pacer } from '../../folder/pacer.ts'
import type { Entries } from '../store/entries.ts'
import { kindOfFolder, mayBeBuildFolder } from '../../folder/kinds.ts'
import { outermost, walkDirectories } from '../../folder/walk.ts'
import { isBuildOutput, isTooLargeToCopy } from './build-folders.ts'
import type { Coverage } from './coverage.ts'
import { isFolder, listNames, statAt, statListed, type StatResult } from '../../folder/disk.ts'
import type { FolderWatches } from './folder-watches.ts'
import { IgnoredFolders } from '../../folder/ignored-folders.ts'
import { LISTED, type Observation, type Snapshot } from './snapshot.ts'
import { isScratch } from './touched.ts'

export interface ScanParts {
  root: string
  entries: Entries
  snapshot: Snapshot
  coverage: Coverage
  watches: FolderWatches
  limits: UndoLimits
}

export interface Scan extends Observation {
  /** At an opening, whatever was left out gets another chance. */
  isOpening: boolean
  pacer: Pacer
  /** Called for each folder that is left out, and each one listed with its number of entries. */
  onFolder?(entries: number, skipped?: Uncovered['reason']): void
  /** Called for a folder a little before it is listed. */
  onUpcoming?(folder: string): void
}

interface Visit {
  folder: string
  scan: Scan
}

/** Walks the folder, or parts of it, and shows the snapshot whatever differs from its picture. */
export class Scanner {
  readonly #parts: ScanParts
  readonly #largeBuilds = new Set<string>()

  constructor(parts: ScanParts) {
    this.#parts = parts
  }

  /** The build folders that are too large to copy. Unlike a cache, they may hold somebody's results. */
  get largeBuilds(): Uncovered[] {
    return [...this.#largeBuilds]
      .filter((path) => this.#parts.entries.get(path)?.state.skipped)
      .map((path): Uncovered => ({ path, reason: 'dependency-folder' }))
      .filter((folder) => !isScratch(folder))
  }

  /** Brings these paths, and all below them, up to date. '' is the whole folder. */
  async update(paths: Set<string>, scan: Scan): Promise<void> {
    const { root, snapshot, coverage, watches } = this.#parts
    const start: Visit[] = []
    for (const path of outermost(paths)) {
      if (coverage.isOwnData(path) && path) continue
      const found = statAt(root, path)
      if (!path || isFolder(found)) start.push({ folder: path, scan })
      else snapshot.observe(path, found, scan)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    let upcoming: string[] = []
    const ignored = new IgnoredFolders(root, () => upcoming.filter(mayBeBuildFolder))
    await walkDirectories(start, {
      pacer: scan.pacer,
      watch: (visits) => {
        upcoming = visits.map(({ folder }) => folder)
        for (const folder of upcoming) scan.onUpcoming?.(folder)
        return watches.watch(upcoming)
      },
      visit: (visit) => this.#visit(visit, ignored),
    })
  }

  /** The files that differ from their stamps. It changes nothing, so it can run beside a call. */
  async findStale(pacer: Pacer): Promise<string[]> {
    const { root, entries } = this.#parts
    const stale: string[] = []
    const visit = async (folder: string): Promise<string[]> => {
      const below: string[] = []
      const stamps = entries.stampsIn(folder)
      for (const name of new Set([...stamps.keys(), ...(listNames(root, folder) ?? [])])) {
        const path = childPath(folder, name)
        const found = statListed(root, path)
        const stamp = stamps.get(name)
        if (isFolder(found) && stamp === LISTED) {
          if (!entries.get(path)?.state.skipped) below.push(path)
        } else if (!isUnchanged(found, stamp)) stale.push(path)
        if (pacer.isDue) await pacer.pause()
      }
      return below
    }
    await walkDirectories([''], { pacer, visit })
    return stale
  }

  async #visit({ folder, scan }: Visit, ignored: IgnoredFolders): Promise<Visit[]> {
    const { root, entries, snapshot, coverage } = this.#parts
    const wasSkipped = Boolean(entries.get(folder)?.state.skipped)
    const names = await this.#enter(folder, scan, ignored)
    if (!names) return []
    const below: Visit[] = []
    // What a folder held while it was left out is new to us, but nobody's change.
    const inside: Scan = wasSkipped ? { ...scan, onStep() {} } : scan
    const stamps = entries.stampsIn(folder)
    const listed = new Set(names)
    for (const name of stamps.keys()) {
      const path = childPath(folder, name)
      if (!listed.has(name)) snapshot.observe(path, statAt(root, path), inside)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    for (const name of names) {
      const path = childPath(folder, name)
      if (coverage.isOwnData(path)) continue
      const found = statListed(root, path)
      if (isFolder(found)) below.push({ folder: path, scan: inside })
      else if (!isUnchanged(found, stamps.get(name))) snapshot.observe(path, found, inside)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    return below
  }

  /** Lists a folder. Null if it is left out, or is a folder no longer. */
  async #enter(folder: string, scan: Scan, ignored: IgnoredFolders): Promise<string[] | null> {
    const { root, entries, snapshot, watches, limits } = this.#parts
    let skipped = folder ? await this.#reasonToSkip(folder, scan, ignored) : undefined
    const found = statAt(root, folder)
    if (folder && !isFolder(found)) {
      snapshot.observe(folder, found, scan)
      watches.release(folder)
      return null
    }
    const names = skipped ? null : listNames(root, folder)
    const known = entries.get(folder)
    const isCovered = !folder || (known?.stamp === LISTED && !known.state.skipped)
    // A covered folder that cannot be read just now keeps what we know of it.
    if (!isCovered && !names) skipped ??= 'unreadable'
    if (!isCovered && names && entries.count + names.length > limits.entries) skipped = 'too-many'

    watches.setCovered(folder, !skipped)
    if (folder) snapshot.observeFolder(folder, found as Stats, skipped, scan)
    scan.onFolder?.(skipped ? 0 : (names?.length ?? 0), skipped)
    return skipped ? null : names
  }

  async #reasonToSkip(
    folder: string,
    scan: Scan,
    ignored: IgnoredFolders,
  ): Promise<Uncovered['reason'] | undefined> {
    const { root, entries, coverage, limits } = this.#parts
    const known = entries.get(folder)
    // A decision stands, or the records made under it could not be undone.
    if (known?.stamp === LISTED) {
      const { skipped } = known.state
      if (!skipped || (!scan.isOpening && skipped !== 'unreadable')) return skipped
    }
    const forbidden = coverage.forbids(folder)
    if (forbidden) return forbidden
    if ((await kindOfFolder(root, folder, ignored)) === 'dependency') return 'dependency-folder'
    const isBuild = await isBuildOutput(root, folder, ignored)
    if (isBuild && (await isTooLargeToCopy(root, folder, limits, scan.pacer))) {
      this.#largeBuilds.add(folder)
      return 'dependency-folder'
    }
    return entries.count >= limits.entries ? 'too-many' : undefined
  }
}

function isUnchanged(found: StatResult, stamp: string | undefined): boolean {
  if (found === 'hidden') return true
  return found === 'absent' ? stamp === undefined : stamp === stampOf(found)
}
