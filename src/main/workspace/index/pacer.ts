import { setImmediate } from 'node:timers/promises'

const SLICE_MS = 3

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
