import { setImmediate } from 'node:timers/promises'

/** A step of the agent may be waiting behind a slice, and a pause costs only microseconds. */
const SLICE_MS = 0.5

/** Lets long work in the worker give way to new messages, a cancellation among them. */
export class Pacer {
  readonly #signal: AbortSignal | undefined
  #sliceEnd = performance.now() + SLICE_MS

  constructor(signal?: AbortSignal) {
    this.#signal = signal
  }

  get isDue(): boolean {
    return performance.now() > this.#sliceEnd
  }

  async pause(): Promise<void> {
    await setImmediate()
    this.#signal?.throwIfAborted()
    this.#sliceEnd = performance.now() + SLICE_MS
  }
}
