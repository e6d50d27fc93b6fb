import type { CaptureStatus, Uncovered, UndoLimits } from '../../../shared/changes.ts'
import { ancestorsOf } from '../../../shared/files.ts'
import { Pacer, untilNone } from '../../folder/pacer.ts'
import type { State, Step } from '../state.ts'
import type { Store } from '../store/store.ts'
import { Coverage } from './coverage.ts'
import { statAt } from '../../folder/disk.ts'
import { FolderWatches, type WatchSource } from './folder-watches.ts'
import { ReadAhead } from './read-ahead.ts'
import { type Scan, Scanner } from './scanner.ts'
import { Snapshot } from './snapshot.ts'

export interface FolderOptions {
  root: string
  dataDir: string
  limits: UndoLimits
  /** The file of the worker that reads ahead. */
  readerPath: string
  /** How many searches are under way. The model waits for those, so the first copy gives way. */
  searches?: Int32Array
}

type StepListener = (step: Step) => void

/** Each commit writes much of the hashes' index anew. */
const COMMIT_EVERY_MS = 1000
const BULKY_BYTES = 16 * 1024 ** 2

/** Follows the folder: it finds each change once, keeps the content, and says what changed. */
export class Tracker {
  readonly coverage: Coverage
  readonly watches: FolderWatches
  readonly #options: FolderOptions
  readonly #store: Store
  readonly #snapshot: Snapshot
  readonly #scanner: Scanner
  readonly #closing = new AbortController()

  constructor(options: FolderOptions, store: Store, source: WatchSource) {
    const { root, dataDir, limits } = options
    const coverage = (this.coverage = new Coverage(root, dataDir))
    const watches = (this.watches = new FolderWatches(root, source))
    const snapshot = new Snapshot({ root, store, coverage, maxFileBytes: limits.fileBytes })
    const { entries } = store
    this.#options = options
    this.#store = store
    this.#snapshot = snapshot
    this.#scanner = new Scanner({ root, entries, snapshot, coverage, watches, limits })
  }

  /** It commits now and then, so that a long scan is neither lost whole nor one huge transaction. */
  pacer(giveWay?: () => Promise<void>): Pacer {
    const { database, entries } = this.#store
    let committedAt = performance.now()
    return new Pacer(this.#closing.signal, async () => {
      await giveWay?.()
      if (performance.now() - committedAt > COMMIT_EVERY_MS) {
        database.commit()
        database.makeRoomFor(entries.count)
        committedAt = performance.now()
      }
    })
  }

  /** The first copy, or at a later opening whatever changed since. */
  async open(onStep: StepListener, onProgress: (status: CaptureStatus) => void): Promise<void> {
    const status: CaptureStatus = { isCopying: true, files: 0 }
    const scan = this.#scan(onStep, this.#options.limits.quotaBytes / 2)
    const isFirst = this.#store.entries.count === 0
    // A later opening reads hardly any file.
    const readAhead = isFirst ? new ReadAhead(this.#options) : undefined
    const opening: Scan = {
      ...scan,
      deferFrom: isFirst ? BULKY_BYTES : undefined,
      isOpening: true,
      pacer: this.pacer(() => untilNone(this.#options.searches)),
      onUpcoming: (folder) => readAhead?.offer(folder, status.files),
      onFolder(entries, skipped) {
        status.files += entries
        if (skipped === 'too-many') status.shortfall = skipped
        onProgress(status)
      },
    }
    await this.#scanner.update(new Set(['']), opening).finally(() => readAhead?.dispose())
    for (const [path, { type }] of Array.from(this.#store.entries.wanting)) {
      if (type !== 'file' || this.#store.blobs.bytes >= scan.ceiling) continue
      this.#snapshot.observe(path, statAt(this.#options.root, path), scan)
      if (scan.pacer.isDue) await scan.pacer.pause()
    }
    if (this.#store.entries.hasSkipped('quota')) status.shortfall ??= 'quota'
    onProgress({ ...status, isCopying: false })
  }

  /** Takes in all that the watcher saw. Gives the paths that it saw in each uncovered folder. */
  async catchUp(onStep: StepListener, isSynced: boolean): Promise<Map<string, Set<string>>> {
    if (!isSynced) await this.watches.sync()
    const { paths, touched } = this.watches.take()
    if (paths?.size !== 0) await this.update(paths ?? new Set(['']), onStep)
    return touched
  }

  async update(paths: Set<string>, onStep: StepListener): Promise<void> {
    try {
      await this.#scanner.update(paths, this.#scan(onStep, this.#options.limits.quotaBytes))
    } catch (error) {
      this.watches.markLost()
      throw error
    }
  }

  get largeBuilds(): Uncovered[] {
    return this.#scanner.largeBuilds
  }

  findStale(): Promise<string[]> {
    return this.#scanner.findStale(this.pacer())
  }

  /** Takes in one path and the folders that hold it, whatever the quota and wherever it lies. */
  inspect(path: string, onStep: StepListener): State {
    const observation = { ceiling: Infinity, onStep: this.#releasingWatches(onStep) }
    for (const part of [...ancestorsOf(path), path]) {
      this.#snapshot.observe(part, statAt(this.#options.root, part), observation)
    }
    return this.#store.entries.get(path)?.state ?? null
  }

  dispose(): void {
    this.#closing.abort()
  }

  #scan(onStep: StepListener, quota: number): Scan {
    return {
      onStep: this.#releasingWatches(onStep),
      ceiling: Math.min(quota, this.#store.diskCeiling),
      isOpening: false,
      pacer: this.pacer(),
    }
  }

  #releasingWatches(onStep: StepListener): StepListener {
    return (step) => {
      const isFolderGone = step.before?.type === 'folder' && step.after?.type !== 'folder'
      if (isFolderGone) this.watches.release(step.path)
      onStep(step)
    }
  }
}
