import { randomUUID } from 'node:crypto'
import { closeSync, type FSWatcher, mkdirSync, openSync, unlinkSync, watch } from 'node:fs'
import { join } from 'node:path'

const PATIENCE_MS = 1000

/**
 * Sends a cookie through the system's queue of file events: once it is back, so is every earlier
 * event. The queue serves all of a thread's watches, so the cookie can lie in the app's own data.
 */
export class WatchBarrier {
  readonly #directory: string
  readonly #prefix = randomUUID()
  readonly #waiting = new Map<string, (hasArrived: boolean) => void>()
  #watch: FSWatcher | undefined
  #sent = 0

  constructor(directory: string) {
    this.#directory = directory
  }

  /** False if the cookie was lost, and other events may have been. */
  pass(): Promise<boolean> {
    const name = `${this.#prefix}-${this.#sent++}`
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.reset(), PATIENCE_MS)
      this.#waiting.set(name, (hasArrived) => {
        clearTimeout(timer)
        this.#waiting.delete(name)
        resolve(hasArrived)
      })
      try {
        this.#watch ??= this.#open()
        const cookie = join(this.#directory, name)
        closeSync(openSync(cookie, 'w'))
        unlinkSync(cookie)
      } catch {
        this.reset()
      }
    })
  }

  /** Gives up on the cookies that are under way, and lets go of the watch until the next one. */
  reset(): void {
    this.#watch?.close()
    this.#watch = undefined
    for (const settle of this.#waiting.values()) settle(false)
  }

  #open(): FSWatcher {
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 })
    return watch(this.#directory, { persistent: false }, (_, name) => {
      if (name) this.#waiting.get(name)?.(true)
    }).on('error', () => this.reset())
  }
}
