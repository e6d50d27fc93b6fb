// The one protocol between the main thread and its workers: each side calls the other's functions.
import { type MessagePort, parentPort, Worker, type WorkerOptions } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import { messageOf, type Phrase, UserError } from '../../shared/phrase.ts'

type AnyFunction = (...args: never[]) => unknown
export type ArgumentsOf<F> = F extends (...args: infer Arguments) => unknown ? Arguments : never
export type AnswerOf<F> = F extends AnyFunction ? Awaited<ReturnType<F>> : never

/** birpc puts an error in `e`. Copied between threads as it is, a UserError would lose its phrase. */
const serialize = ({ e, ...message }: { e?: unknown }) =>
  e ? { ...message, e: e instanceof UserError ? e.phrase : messageOf(e) } : message

const deserialize = ({ e, ...message }: { e?: Phrase | string }) =>
  e === undefined
    ? message
    : { ...message, e: typeof e === 'string' ? new Error(e) : new UserError(e.key, e.params) }

function connect<Remote extends object>(port: Worker | MessagePort, functions: object) {
  return createBirpc<Remote, object>(functions, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    off: (listener) => void port.off('message', listener),
    timeout: -1,
    serialize,
    deserialize,
  })
}

/** In a worker: answers calls of `functions`, and gives the functions of the thread that started it. */
export const serve = <Host extends object>(functions: object): BirpcReturn<Host, object> =>
  connect<Host>(parentPort!, functions)

interface Options extends WorkerOptions {
  /** The functions that the worker may call. */
  host?: object
  /** Called once, when the worker is stopped or fails. */
  onEnd?: (reason: Error) => void
}

/** A worker thread that serves the functions `Api`. */
export class WorkerClient<Api> {
  readonly #worker: Worker
  readonly #rpc: BirpcReturn<Record<string, (...args: unknown[]) => unknown>, object>
  readonly #onEnd: Options['onEnd']
  #endReason: Error | undefined

  constructor(path: string, { host = {}, onEnd, ...options }: Options = {}) {
    this.#onEnd = onEnd
    this.#worker = new Worker(path, options)
    this.#rpc = connect(this.#worker, host)
    this.#worker.on('error', (error: Error) => void this.stop(error))
    this.#worker.on('exit', () => void this.stop())
  }

  get hasEnded(): boolean {
    return this.#endReason !== undefined
  }

  async call<Name extends keyof Api & string>(name: Name, ...args: ArgumentsOf<Api[Name]>) {
    if (this.#endReason) throw this.#endReason
    return (await this.#rpc.$call(name, ...args)) as AnswerOf<Api[Name]>
  }

  /** Ends the worker where it stands. Calls under way, and later ones, fail with `reason`. */
  async stop(reason = new Error('The work was interrupted. Try it again.')): Promise<void> {
    if (!this.#endReason) {
      this.#endReason = reason
      this.#rpc.$close(reason)
      this.#onEnd?.(reason)
    }
    await this.#worker.terminate()
  }
}
