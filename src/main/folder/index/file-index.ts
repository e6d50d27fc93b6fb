import type { DirectoryListing } from '../../../shared/files.ts'
import { unlessAborted } from '../../files/abort.ts'
import { type AnswerOf, type ArgumentsOf, WorkerClient } from '../../files/worker.ts'
import { Subscription } from '../subscription.ts'
import type { IndexApi, Method } from './index.worker.ts'
import workerPath from './index.worker.ts?modulePath'
import type { IndexService } from './service.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from '../search/queries.ts'
import type { FolderWatcher } from '../watcher.ts'

/** Unless something asks sooner, the index is built, and later caught up, after this much quiet. */
const QUIET_MS = 1000
/** A worker that has not let go of a stopped search by then is stuck, and is replaced. */
const STUCK_MS = 5000

/** The folder's files and their signatures. They live in a worker; this is the way to it. */
export class FileIndex {
  readonly #root: string
  readonly #watcher: FolderWatcher
  readonly #subscription: Subscription
  readonly #quiet: NodeJS.Timeout
  readonly #suspects = new Set<() => boolean>()
  #doubts: Promise<unknown> = Promise.resolve()
  #worker: WorkerClient<IndexApi> | undefined
  #nextId = 0
  #isDisposed = false

  constructor(root: string, watcher: FolderWatcher) {
    this.#root = root
    this.#watcher = watcher
    // A failure here comes again with the next search, which reports it.
    const catchUp = (): void => void this.#call('catchUp', undefined).catch(() => {})
    this.#quiet = setTimeout(catchUp, QUIET_MS).unref()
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

  async grep(query: GrepQuery, signal: AbortSignal): Promise<GrepResult> {
    if (this.#suspects.values().some((isActive) => isActive())) this.doubt()
    await Promise.all([this.#watcher.sync(), this.#doubts])
    this.#quiet.refresh()
    return this.#call('grep', query, signal)
  }

  /** If `isDue`, the next grep does not rely on events alone, which a write through `mmap` lacks. */
  doubt(isDue: Promise<boolean> | boolean = true): void {
    const tell = async () => {
      if ((await isDue) && this.#worker) this.#call('doubt', undefined).catch(() => {})
    }
    this.#doubts = this.#doubts.then(tell)
  }

  /** The same for every grep while `isActive`, until the returned function is called. */
  doubtWhile(isActive: () => boolean): () => void {
    this.#suspects.add(isActive)
    return () => void this.#suspects.delete(isActive)
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    clearTimeout(this.#quiet)
    this.#subscription.dispose()
    await this.#worker?.stop()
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
    const answer = worker.call('run', id, method, argument, this.#subscription.take())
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
        this.#subscription.unwatchAll()
      },
    })
  }
}
