import { randomUUID } from 'node:crypto'
import { closeSync, type FSWatcher, mkdirSync, openSync, unlinkSync, watch } from 'node:fs'
import { join } from 'node:path'

/** On macOS a new watch starts late, and misses a cookie that is sent at once. */
const RESEND_MS = 100
const MAX_SENDS = 10

/**
 * Sends a cookie through the system's queue of file events: once it is back, so is every earlier
 * event. The queue serves all of a thread's watches, so the cookie can lie in the app's own data.
 */
export class WatchBarrier {
  readonly #directory: string
  readonly #prefix = randomUUID()
  readonly #waiting = new Map<string, (hasArrived: boolean) => void>()
  #watch: FSWatcher | undefined
  #passes = 0

  constructor(directory: string) {
    this.#directory = directory
    // Now rather than on first use: on macOS, opening a watch interrupts all the others.
    this.#attempt(() => {})
  }

  /** False if the cookie was lost, and other events may have been. */
  pass(): Promise<boolean> {
    const name = `${this.#prefix}-${this.#passes++}`
    const cookie = join(this.#directory, name)
    let sends = 0
    const send = () => {
      if (sends++ === MAX_SENDS) return this.close()
      this.#attempt(() => {
        closeSync(openSync(cookie, 'w', 0o600))
        unlinkSync(cookie)
      })
    }
    return new Promise((resolve) => {
      const timer = setInterval(send, RESEND_MS)
      this.#waiting.set(name, (hasArrived) => {
        clearInterval(timer)
        this.#waiting.delete(name)
        resolve(hasArrived)
      })
      send()
    })
  }

  /** Gives up on the cookies that are under way. The next pass opens the watch again. */
  close(): void {
    this.#watch?.close()
    this.#watch = undefined
    for (const settle of this.#waiting.values()) settle(false)
  }

  #attempt(work: () => void): void {
    try {
      this.#watch ??= this.#open()
      work()
    } catch {
      this.close()
    }
  }

  #open(): FSWatcher {
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 })
    return watch(this.#directory, { persistent: false }, (_, name) => {
      if (name) this.#waiting.get(name)?.(true)
    }).on('error', () => this.close())
  }
}
