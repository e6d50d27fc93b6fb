import { setImmediate, setTimeout } from 'node:timers/promises'

const SLICE_MS = 2
const LOOK_AGAIN_MS = 5

/** Waits until a count that another thread keeps is down to nothing. */
export async function untilNone(count?: Int32Array): Promise<void> {
  while (count && Atomics.load(count, 0) > 0) await setTimeout(LOOK_AGAIN_MS)
}

/** Lets long work give way to whatever else waits on its thread, a cancellation included. */
export class Pacer {
  readonly #signal: AbortSignal | undefined
  readonly #giveWay: (() => Promise<void>) | undefined
  #sliceEnd = performance.now() + SLICE_MS

  /** `giveWay` runs at each pause. */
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
