export interface IdleLimits {
  timeoutMs: number
  maxPools: number
}

/** An idle conversation holds seven processes on Linux. Starting them again takes a moment. */
const LIMITS: IdleLimits = { timeoutMs: 2 * 60_000, maxPools: 4 }

interface Pool {
  endIdleShells(): Promise<void>
}

/** The app's shell pools that run no command. Ends their shells when too old or too many. */
export class IdlePools {
  readonly #limits: IdleLimits
  /** The longest idle comes first. */
  readonly #timers = new Map<Pool, NodeJS.Timeout>()

  constructor(limits = LIMITS) {
    this.#limits = limits
  }

  /** Starts the pool's idle time, or starts it again. */
  add(pool: Pool): void {
    const { timeoutMs, maxPools } = this.#limits
    this.delete(pool)
    this.#timers.set(pool, setTimeout(() => this.#expire(pool), timeoutMs).unref())
    for (const oldest of [...this.#timers.keys()].slice(0, -maxPools)) this.#expire(oldest)
  }

  delete(pool: Pool): void {
    clearTimeout(this.#timers.get(pool))
    this.#timers.delete(pool)
  }

  #expire(pool: Pool): void {
    this.delete(pool)
    // Whatever could not be ended now is ended when the conversation closes.
    pool.endIdleShells().catch(() => {})
  }
}
