import { readlinkSync, type Stats } from 'node:fs'
import type { Uncovered } from '../../../shared/changes.ts'
import { codeOf } from '../../../shared/phrase.ts'
import { identityOf, stampOf, versionIn, versionOf } from '../../files/stamp.ts'
import { isRacy } from '../../files/stat.ts'
import { decodeName, onDisk } from '../../files/raw-names.ts'
import { isSame, isStoredFile, type PathState, type State, type Step } from '../state.ts'
import type { Entry } from '../store/entries.ts'
import { canBeHeld } from '../store/held-files.ts'
import type { Store } from '../store/store.ts'
import type { Coverage } from './coverage.ts'
import { modeOf, type StatResult } from '../../folder/disk.ts'

/** The stamp of a folder whose entries are all known. */
export const LISTED = 'listed'

export interface Observation {
  /** Content is stored for as long as the store stays below this many bytes. */
  ceiling: number
  /** Files of this size wait until the smaller ones have had their share of the room. */
  deferFrom?: number
  onStep(step: Step): void
}

interface Surroundings {
  root: string
  store: Store
  coverage: Coverage
  maxFileBytes: number
}

/** Keeps the store's picture of the folder true, one path at a time. */
export class Snapshot {
  readonly #root: string
  readonly #store: Store
  readonly #coverage: Coverage
  readonly #maxFileBytes: number

  constructor({ root, store, coverage, maxFileBytes }: Surroundings) {
    this.#root = root
    this.#store = store
    this.#coverage = coverage
    this.#maxFileBytes = maxFileBytes
  }

  /** Takes in what lies at one path, but not what a folder there holds. */
  observe(path: string, found: StatResult, observation: Observation): void {
    if (found === 'hidden') return
    const known = this.#store.entries.get(path)
    const entry = found === 'absent' ? undefined : this.#read(path, found, known, observation)
    if (entry !== known) this.#replace(path, known, entry, observation, found)
  }

  /** Takes in a folder that is about to be listed, or that is left out for `skipped`. */
  observeFolder(
    path: string,
    stats: Stats,
    skipped: Uncovered['reason'] | undefined,
    observation: Observation,
  ): void {
    const known = this.#store.entries.get(path)
    const state: PathState = { type: 'folder', mode: modeOf(stats), content: '', skipped }
    const isKnown = known?.stamp === LISTED && known.state.skipped === skipped
    if (isKnown && isSame(known.state, state)) return
    this.#replace(path, known, { state, stamp: LISTED }, observation)
  }

  #replace(
    path: string,
    known: Entry | undefined,
    entry: Entry | undefined,
    to: Observation,
    found?: StatResult,
  ) {
    const { entries } = this.#store
    const [before, after] = [known?.state ?? null, entry?.state ?? null]
    if (before?.type === 'folder' && after?.type !== 'folder') {
      // What a file tool left under a skipped folder is out of date.
      const inside = before.skipped ? [] : entries.below(path)
      for (const [below, gone] of inside)
        to.onStep({ path: below, before: this.#pastOf(gone), after: null })
      entries.deleteBelow(path)
    }
    if (entry) entries.set(path, entry, !known)
    else entries.delete(path)
    const isOnlyNowStored =
      before?.skipped && isStoredFile(after) && entry && versionIn(entry.stamp) === before.content
    if (isSame(before, after) || isOnlyNowStored) return
    const arrival = found && arrivalOf(found, known)
    to.onStep({ path, before: known ? this.#pastOf(known) : null, after, arrival })
  }

  #pastOf({ state, stamp }: Entry): PathState {
    if (state.type !== 'file') return state
    const isHeld = this.#store.held.has(state) || undefined
    return { ...state, fileNumber: fileNumberIn(stamp), isHeld }
  }

  #read(path: string, stats: Stats, known: Entry | undefined, observation: Observation) {
    if (stats.isDirectory()) return folderEntry(stats, known)
    const stamp = stampOf(stats)
    const mayFitNow = canBeHeld(known?.state) && stats.size <= this.#maxFileBytes
    if (known?.stamp === stamp && !mayFitNow) return known
    const isTrusted = !isRacy(stats)
    try {
      const state = this.#stateOf(path, stats, known?.state ?? null, observation)
      // The mark makes the next scan read the file again.
      return { state, stamp: isTrusted || state.skipped ? stamp : `${stamp}:racy` }
    } catch (error) {
      const code = codeOf(error)
      if (code === 'ERR_SQLITE_ERROR') throw error
      if (code === 'ENOENT') return undefined
      // A file that only lost its read permission still has the content that we know.
      const isIntact = known && versionIn(known.stamp) === versionOf(stats)
      if (isIntact) return { state: { ...known.state, mode: modeOf(stats) }, stamp }
      const isFull = code === 'ENOSPC' || code === 'EDQUOT'
      return { state: skippedFile(stats, isFull ? 'quota' : 'unreadable'), stamp: `${stamp}:again` }
    }
  }

  #stateOf(
    path: string,
    stats: Stats,
    earlier: State,
    { ceiling, deferFrom = Infinity }: Observation,
  ): PathState {
    const { blobs } = this.#store
    const forbidden = this.#coverage.forbids(path)
    if (forbidden) return skippedFile(stats, forbidden)
    const place = onDisk(this.#root, path)
    if (stats.isSymbolicLink()) {
      return { type: 'link', mode: 0, content: decodeName(readlinkSync(place, 'buffer')) }
    }
    if (stats.size > this.#maxFileBytes) return skippedFile(stats, 'too-large')
    const base = isStoredFile(earlier) ? earlier.content : undefined
    // Most of a changed file is usually there already. If not, the next tidying makes up for it.
    const isTight = blobs.bytes + stats.size > ceiling
    const shared = isTight && base && blobs.bytes <= ceiling ? (blobs.sizeOf(base) ?? 0) : 0
    if (stats.size >= deferFrom || blobs.bytes + stats.size - shared > ceiling) {
      return skippedFile(stats, 'quota')
    }
    return {
      type: 'file',
      mode: modeOf(stats),
      content: blobs.putFile(place, stats.size, base),
      ...(stats.nlink > 1 && { inode: identityOf(stats), links: stats.nlink }),
    }
  }
}

const fileNumberIn = (stamp: string): string => stamp.split(':')[0]!

function arrivalOf(found: StatResult, known: Entry | undefined): Step['arrival'] {
  if (typeof found === 'string' || !found.isFile() || found.birthtimeMs === 0) return undefined
  const fileNumber = String(found.ino)
  if (known && fileNumberIn(known.stamp) === fileNumber) return undefined
  // Windows gives a new file the birth time of one that just had its name.
  const bornAt = process.platform === 'win32' ? found.mtimeMs : found.birthtimeMs
  return { fileNumber, bornAt: Math.max(bornAt, found.birthtimeMs) }
}

function folderEntry(stats: Stats, known: Entry | undefined): Entry {
  const mode = modeOf(stats)
  if (known?.state.type !== 'folder') {
    return { state: { type: 'folder', mode, content: '' }, stamp: '' }
  }
  return known.state.mode === mode ? known : { ...known, state: { ...known.state, mode } }
}

const skippedFile = (stats: Stats, skipped: Uncovered['reason']): PathState => ({
  type: 'file',
  mode: modeOf(stats),
  content: versionOf(stats),
  skipped,
})
