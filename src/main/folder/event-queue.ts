import { type FSWatcher, readFileSync } from 'node:fs'

const DEFAULT_CAPACITY = 16_384

function capacity(): number {
  try {
    return Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))
  } catch {
    return DEFAULT_CAPACITY
  }
}

/**
 * Tells when inotify's queue may have overflowed, which libuv keeps to itself: it drops
 * IN_Q_OVERFLOW. But it empties the queue in one turn of the loop, so an overflow shows as a turn
 * with nearly as many events as the queue holds.
 */
class EventQueue {
  readonly #listeners = new Set<() => void>()
  #threshold: number | undefined
  #events = 0
  #closing: FSWatcher[] = []
  #unseenEvents = 0
  #isTurnOpen = false

  get mayHaveOverflowed(): boolean {
    return this.#events >= (this.#threshold ??= capacity() / 2)
  }

  onOverflow(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  count(): void {
    this.#events++
    this.#openTurn()
  }

  /**
   * Closes after this turn, since events for a closed watch would go uncounted. Closing the last
   * watch on an inode queues one more event, which is never delivered.
   */
  close(watch: FSWatcher, isLast: boolean): void {
    this.#closing.push(watch)
    if (isLast) this.#unseenEvents++
    this.#openTurn()
  }

  #openTurn(): void {
    if (this.#isTurnOpen) return
    this.#isTurnOpen = true
    setImmediate(() => this.#endTurn())
  }

  #endTurn(): void {
    const { mayHaveOverflowed } = this
    for (const watch of this.#closing.splice(0)) watch.close()
    this.#isTurnOpen = false
    this.#events = this.#unseenEvents
    this.#unseenEvents = 0
    if (this.#events > 0) this.#openTurn()
    if (mayHaveOverflowed) for (const listener of this.#listeners) listener()
  }
}

/** The kernel's queue belongs to the thread's event loop, so all its watchers share this count. */
export const eventQueue = new EventQueue()
