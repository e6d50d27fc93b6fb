/** A timeout that stands still while the person is being asked something. */
export class Deadline {
  readonly #onExpiry: () => void
  #remainingMs: number
  #resumedAt = 0
  #pauses = 0
  #timer: NodeJS.Timeout | undefined

  constructor(ms: number, onExpiry: () => void) {
    this.#remainingMs = ms
    this.#onExpiry = onExpiry
    this.#resume()
  }

  async pausedDuring<T>(wait: Promise<T>): Promise<T> {
    this.#pause()
    try {
      return await wait
    } finally {
      if (--this.#pauses === 0) this.#resume()
    }
  }

  /** A pause that never ends. */
  cancel(): void {
    this.#pause()
  }

  #pause(): void {
    if (this.#pauses++ > 0) return
    clearTimeout(this.#timer)
    this.#remainingMs -= performance.now() - this.#resumedAt
  }

  #resume(): void {
    this.#resumedAt = performance.now()
    this.#timer = setTimeout(this.#onExpiry, Math.max(0, this.#remainingMs))
  }
}
