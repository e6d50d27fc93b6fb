import type { DirectoryListing } from '../../../shared/files.ts'
import { unlessAborted } from '../../files/abort.ts'
import { type AnswerOf, type ArgumentsOf, WorkerClient } from '../../files/worker.ts'
import { Subscription } from '../subscription.ts'
import type { IndexApi, Method } from './index.worker.ts'
import workerPath from './index.worker.ts?modulePath'
import type { IndexService } from './service.ts'
import type { GlobResult, NarrowQuery, Scope } from '../search/queries.ts'
import type { FolderWatcher } from '../watcher.ts'

/** Unless something asks sooner, the index is built, and later caught up, after this much quiet. */
const QUIET_MS = 1000
/** A worker that has not let go of a stopped search by then is stuck, and is replaced. */
const STUCK_MS = 5000
/** Other people's programs may write unseen at any time, so a grep this late is followed by a sweep. */
const TRUSTED_MS = 30_000
/** The sweep after a command starts once the command's result has left. */
const AFTER_RESULT_MS = 20

/** The folder's files and the filters of their text. They live in a worker; this is the way to it. */
export class FileIndex {
  /** How many searches of a whole folder are under way. Other threads read it, to give way. */
  readonly searches = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  readonly #root: string
  readonly #watcher: FolderWatcher
  readonly #subscription: Subscription
  readonly #quiet: NodeJS.Timeout
  readonly #suspects = new Set<{ hasBackground: boolean }>()
  #worker: WorkerClient<IndexApi> | undefined
  #nextId = 0
  #doubtedAt = performance.now()
  /** The worker hears of it with the next call. */
  #isInDoubt = false
  #hasGrepped = false
  /** Until then the worker is busy building the index, and a grep would wait for it in vain. */
  #hasBeenWarm = false
  #isDisposed = false

  constructor(root: string, watcher: FolderWatcher) {
    this.#root = root
    this.#watcher = watcher
    this.#quiet = setTimeout(() => this.#catchUp(), QUIET_MS).unref()
    // While watches are exhausted every sync reports a loss; only a search acts on that.
    this.#subscription = new Subscription(watcher, (path) => path !== null && this.#quiet.refresh())
  }

  /** One directory, given by its real path, with its ignored entries. */
  list(directory: string): Promise<DirectoryListing> {
    return this.#call('list', directory)
  }

  /** The paths that best fit a fuzzy query. */
  async find(query: string): Promise<string[]> {
    await this.#watcher.sync()
    return this.#call('find', query)
  }

  async glob(query: Scope & { limit: number }, signal: AbortSignal): Promise<GlobResult> {
    await this.#watcher.sync()
    return this.#call('glob', query, signal)
  }

  /** The only files that can hold a match. Null unless the content index is warm and sure of it. */
  async narrow(query: NarrowQuery, signal: AbortSignal): Promise<string[] | null> {
    this.#hasGrepped = true
    for (const shell of this.#suspects) {
      if (shell.hasBackground) return null
      this.#suspects.delete(shell)
      this.doubt()
    }
    if (!this.#hasBeenWarm) return null
    await this.#watcher.sync()
    const candidates = await this.#call('narrow', query, signal)
    if (performance.now() - this.#doubtedAt > TRUSTED_MS) this.doubt()
    return candidates
  }

  /** Asks git now what `trackedAmong` will need. */
  loadTracked(base: string): void {
    this.#call('loadTracked', base).catch(() => {})
  }

  /** The files that git tracks at or below these ignored paths. All are from `base`. */
  async trackedAmong(base: string, ignored: string[], signal: AbortSignal): Promise<string[]> {
    const ask = () => this.#call('trackedAmong', { base, ignored }, signal)
    // A stuck worker may be replaced meanwhile, which must not cost a grep what it has found.
    return ignored.length > 0 ? ask().catch(ask) : []
  }

  /** The index does no work of its own meanwhile. */
  async restDuring<T>(work: () => Promise<T>): Promise<T> {
    const over = new AbortController()
    if (this.#worker) this.#call('rest', undefined, over.signal).catch(() => {})
    else this.#quiet.refresh()
    return work().finally(() => over.abort())
  }

  /** Undo's first copy waits for a search of the whole folder too. */
  async giveWayTo(search: () => Promise<void>): Promise<void> {
    Atomics.add(this.searches, 0, 1)
    await this.restDuring(search).finally(() => Atomics.sub(this.searches, 0, 1))
  }

  /**
   * Says that a program has run. It may have written without an event, as through `mmap`, so no
   * grep is narrowed until each file's size and times are checked and `shell` runs nothing more.
   */
  doubt(shell?: { hasBackground: boolean }): void {
    if (shell?.hasBackground) this.#suspects.add(shell)
    if (!this.#worker) return
    this.#doubtedAt = performance.now()
    this.#isInDoubt = true
    if (this.#hasGrepped) setTimeout(() => this.#catchUp(), AFTER_RESULT_MS).unref()
    else this.#quiet.refresh()
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    clearTimeout(this.#quiet)
    this.#subscription.dispose()
    await this.#worker?.stop()
  }

  /** A failure comes again with the next search, which reports it. */
  #catchUp(): void {
    this.#call('catchUp', undefined).then(
      (isWarm) => (this.#hasBeenWarm ||= isWarm),
      () => {},
    )
  }

  async #call<M extends Method>(
    method: M,
    argument: ArgumentsOf<IndexService[M]>[0],
    signal = new AbortController().signal,
  ): Promise<AnswerOf<IndexService[M]>> {
    signal.throwIfAborted()
    if (this.#isDisposed) throw new Error('The folder has been closed.')
    const id = this.#nextId++
    const worker = (this.#worker ??= this.#start())
    const news = { ...this.#subscription.take(), isInDoubt: this.#isInDoubt }
    this.#isInDoubt = false
    const answer = worker.call('run', id, method, argument, news)
    try {
      return (await unlessAborted(answer, signal)) as AnswerOf<IndexService[M]>
    } finally {
      if (signal.aborted) {
        const stuck = setTimeout(() => void worker.stop(), STUCK_MS).unref()
        void Promise.allSettled([worker.call('cancel', id), answer]).then(() => clearTimeout(stuck))
      }
    }
  }

  #start(): WorkerClient<IndexApi> {
    const { watch, unwatch } = this.#subscription
    return new WorkerClient(workerPath, {
      workerData: this.#root,
      // What is read is garbage at once; a small nursery keeps it from piling up.
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
      host: { watch, unwatch },
      onEnd: () => {
        this.#worker = undefined
        this.#hasBeenWarm = false
        this.#subscription.unwatchAll()
      },
    })
  }
}
