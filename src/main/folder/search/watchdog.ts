import { createContext, Script } from 'node:vm'

const LIMIT_MS = 1500

/** A regular expression can backtrack for years, and only a script's timeout interrupts it. */
export class Watchdog {
  readonly #script = new Script('work()')
  readonly #context = createContext()

  /** False if the work was cut short. */
  finishes(work: () => void): boolean {
    this.#context.work = work
    try {
      this.#script.runInContext(this.#context, { timeout: LIMIT_MS })
      return true
    } catch (error) {
      // The timeout's error comes from the script's own context, so it is no `Error` of ours.
      if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false
      throw error
    } finally {
      this.#context.work = undefined
    }
  }
}
