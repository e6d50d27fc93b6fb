import { setImmediate } from 'node:timers/promises'

/** A step of the agent may be waiting behind a slice, and a pause costs only microseconds. */
const SLICE_MS = 0.5

/** Lets long work in the worker give way to new messages, a cancellation among them. */
export class Pacer {
  readonly #signal: AbortSignal | undefined
  readonly #giveWay: (() => Promise<void>) | undefined
  #sliceEnd = performance.now() + SLICE_MS

  /** `giveWay` can make each pause longer. */
  constructor(signal?: AbortSignal, giveWay?: () => Promise<void>) {
    this.#signal = signal
    this.#giveWay = giveWay
  }

  get isDue(): boolean {
    return performance.now() > this.#sliceEnd
  }

  async pause(): Promise<void> {
    await this.#giveWay?.()
    await setImmediate()
    this.#signal?.throwIfAborted()
    this.#sliceEnd = performance.now() + SLICE_MS
  }
}
