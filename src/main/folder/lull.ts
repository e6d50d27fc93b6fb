import { setTimeout as sleep } from 'node:timers/promises'

/** Steps that follow each other faster than this leave no lull between them. */
const LULL_AFTER_NS = 150_000_000n
const POLL_MS = 20

/**
 * Lets upkeep that nobody is waiting for, such as the first copy or the index, keep out of the way
 * of the agent's steps. A worker makes its own from the same `memory`.
 */
export class Lull {
  readonly memory: BigInt64Array

  constructor(memory: BigInt64Array = new BigInt64Array(new SharedArrayBuffer(8))) {
    this.memory = memory
  }

  /** A step is under way. */
  interrupt(): void {
    Atomics.store(this.memory, 0, process.hrtime.bigint() + LULL_AFTER_NS)
  }

  /** Resolves in the next lull, or as soon as somebody does wait for the work. */
  async wait(isAwaited = () => false): Promise<void> {
    while (process.hrtime.bigint() < Atomics.load(this.memory, 0) && !isAwaited()) {
      await sleep(POLL_MS)
    }
  }
}
