import { Worker } from 'node:worker_threads'
import type { DirectoryListing } from '../../../shared/files.ts'
import workerPath from './index.worker.ts?modulePath'
import type { AnswerOf, ArgumentOf, FromWorker, Method, ToWorker, WorkerData } from './messages.ts'
import type { Lull } from '../lull.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from '../search/queries.ts'
import type { FolderWatcher } from '../watcher.ts'

/** Unless something asks sooner, the index is built, and later caught up, after this much quiet. */
const QUIET_MS = 1000
/** Beyond this, looking at everything again is as cheap as going through the list. */
const MAX_CHANGES = 100_000
/** A worker that has not let go of a stopped search by then is stuck, and is replaced. */
const STUCK_MS = 5000

/** The folder's files and their signatures. They live in a worker; this is the way to it. */
export class FileIndex {
  readonly #workerData: WorkerData
  readonly #watcher: FolderWatcher
  readonly #unsubscribe: () => void
  readonly #quiet: NodeJS.Timeout
  readonly #watches = new Map<string, () => void>()
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>()
  readonly #suspects = new Set<() => boolean>()
  readonly #stopping = new Map<number, NodeJS.Timeout>()
  #changes: Set<string> | null = new Set()
  #doubts: Promise<unknown> = Promise.resolve()
  #worker: Worker | undefined
  #nextId = 0
  #isDisposed = false

  constructor(root: string, watcher: FolderWatcher, lull: Lull) {
    this.#workerData = { root, lull: lull.memory }
    this.#watcher = watcher
    // A failure here comes again with the next search, which reports it.
    const catchUp = (): void =>
      void lull
        .wait()
        .then(() => this.#call('catchUp', undefined))
        .catch(() => {})
    this.#quiet = setTimeout(catchUp, QUIET_MS).unref()
    this.#unsubscribe = watcher.subscribe((path) => this.#noteChange(path))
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
    this.#unsubscribe()
    await this.#worker?.terminate()
  }

  #noteChange(path: string | null): void {
    if (path === null || this.#changes?.size === MAX_CHANGES) this.#changes = null
    else this.#changes?.add(path)
    // While watches are exhausted every barrier reports a loss; only a search acts on that.
    if (path !== null) this.#quiet.refresh()
  }

  async #call<M extends Method>(
    method: M,
    argument: ArgumentOf<M>,
    signal?: AbortSignal,
  ): Promise<AnswerOf<M>> {
    signal?.throwIfAborted()
    if (this.#isDisposed) throw new Error('The folder has been closed.')
    const id = this.#nextId++
    const call = Promise.withResolvers()
    const worker = (this.#worker ??= this.#start())
    const cancel = (): void => {
      this.#send({ type: 'cancel', id })
      this.#stopping.set(id, setTimeout(() => void worker.terminate(), STUCK_MS).unref())
      call.reject(signal?.reason)
    }
    this.#calls.set(id, call)
    this.#send({ type: 'call', id, method, argument, changes: this.#changes && [...this.#changes] })
    this.#changes = new Set()
    signal?.addEventListener('abort', cancel)
    try {
      return (await call.promise) as AnswerOf<M>
    } finally {
      signal?.removeEventListener('abort', cancel)
      this.#calls.delete(id)
    }
  }

  #start(): Worker {
    const worker = new Worker(workerPath, {
      workerData: this.#workerData,
      // Text is garbage as soon as it is searched; a small nursery keeps it from piling up.
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
    let cause = new Error('The search was interrupted. Try it again.')
    worker.on('message', (message: FromWorker) => this.#receive(message))
    worker.on('error', (error) => (cause = error))
    worker.on('exit', () => {
      this.#worker = undefined
      for (const call of this.#calls.values()) call.reject(cause)
      for (const release of this.#watches.values()) release()
      this.#watches.clear()
    })
    return worker
  }

  #send(message: ToWorker): void {
    this.#worker?.postMessage(message)
  }

  #receive(message: FromWorker): void {
    if (this.#isDisposed) return
    if ('id' in message) {
      clearTimeout(this.#stopping.get(message.id))
      this.#stopping.delete(message.id)
    }
    switch (message.type) {
      case 'answer':
        return this.#calls.get(message.id)?.resolve(message.value)
      case 'failure':
        return this.#calls.get(message.id)?.reject(new Error(message.message))
      case 'watch':
        for (const directory of message.directories) {
          const release = this.#watches.get(directory)
          this.#watches.set(directory, this.#watcher.watch(directory))
          release?.()
        }
        return this.#send({ type: 'watching' })
      case 'unwatch':
        this.#watches.get(message.directory)?.()
        this.#watches.delete(message.directory)
    }
  }
}
