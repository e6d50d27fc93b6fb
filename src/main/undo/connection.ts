import { Worker } from 'node:worker_threads'
import type { CaptureStatus } from '../../shared/changes.ts'
import { type Phrase, phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import type { FolderOptions } from './capture/tracker.ts'
import type { AnswerOf, ArgumentsOf, FromWorker, Method, ToWorker } from './messages.ts'
import workerPath from './undo.worker.ts?modulePath'

/** The way to one run of a folder's worker. */
export class Connection {
  readonly #worker: Worker
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>()
  readonly #onStatus: (status: CaptureStatus) => void
  #nextId = 0
  #hasAnswered = false
  #ending: Phrase | undefined

  constructor(options: FolderOptions, onStatus: (status: CaptureStatus) => void) {
    this.#onStatus = onStatus
    this.#worker = new Worker(workerPath, {
      workerData: options,
      execArgv: ['--disable-warning=ExperimentalWarning'], // about node:sqlite
      // What a scan reads is garbage at once; a small nursery keeps it from piling up.
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    })
    this.#worker.on('message', (message: FromWorker) => this.#receive(message))
    this.#worker.on('error', (error) => this.#fail(phraseOf(error)))
  }

  get isBroken(): boolean {
    return this.#ending !== undefined
  }

  /** Whether the store has been opened, and so must be on disk. */
  get isEstablished(): boolean {
    return this.#hasAnswered
  }

  call<M extends Method>(method: M, ...args: ArgumentsOf<M>): Promise<AnswerOf<M>> {
    if (this.#ending) return Promise.reject(errorOf(this.#ending))
    const id = this.#nextId++
    const call = Promise.withResolvers()
    this.#calls.set(id, call)
    this.#worker.postMessage({ id, method, args } satisfies ToWorker)
    return call.promise as Promise<AnswerOf<M>>
  }

  async close(): Promise<void> {
    await this.call('close').catch(() => {})
    await this.abandon()
  }

  /** Ends the worker where it stands, which the store survives as it would a crash. */
  async abandon(why = phrase('undo:folderClosed')): Promise<void> {
    this.#ending ??= why
    for (const call of this.#calls.values()) call.reject(errorOf(why))
    this.#calls.clear()
    await this.#worker.terminate()
  }

  #fail(problem: Phrase): void {
    if (!this.#ending) this.#onStatus({ isCopying: false, files: 0, problem })
    void this.abandon(problem)
  }

  #receive(message: FromWorker): void {
    if ('failure' in message) return this.#fail(message.failure)
    this.#hasAnswered = true
    if ('status' in message) return this.#onStatus(message.status)
    const call = this.#calls.get(message.id)
    this.#calls.delete(message.id)
    if ('problem' in message) call?.reject(errorOf(message.problem))
    else call?.resolve(message.value)
  }
}

const errorOf = ({ key, params }: Phrase): UserError => new UserError(key, params)
