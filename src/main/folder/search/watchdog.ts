import { createContext, Script } from 'node:vm'

const LIMIT_MS = 1000
const SCRIPT = new Script('work()')

/** A glob's regular expression can backtrack for years, and only a script's timeout interrupts it. */
export class Watchdog {
  readonly #context = createContext()
  /** What is left for all of one search, without the cost of starting each script. */
  #left = LIMIT_MS

  run<T>(work: () => T): T {
    this.#context.work = (): T => {
      const start = performance.now()
      const result = work()
      this.#left -= performance.now() - start
      return result
    }
    try {
      if (this.#left > 0) return SCRIPT.runInContext(this.#context, { timeout: LIMIT_MS }) as T
    } catch (error) {
      // The timeout's error comes from the script's own context, so it is no `Error` of ours.
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    }
    throw new Error('The glob takes too long to match. Use fewer wildcards.')
  }
}
