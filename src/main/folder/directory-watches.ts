import { type FSWatcher, lstatSync, watch } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { childPath, parentPath } from '../../shared/files.ts'
import { codeOf } from '../../shared/phrase.ts'
import { eventQueue } from './event-queue.ts'
import { decodeName, onDisk } from '../files/raw-names.ts'
import { type ChangeListener, WATCH_OPTIONS, type Watches } from './watches.ts'

// The parent's watch tells when such a directory becomes watchable.
const NOTHING_TO_WATCH = new Set(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG'])

/** Linux: an inotify watch for each directory. */
export class DirectoryWatches implements Watches {
  readonly #root: string
  readonly #report: ChangeListener
  readonly #watches = new Map<string, FSWatcher | null>()
  readonly #children = new Map<string, Set<string>>()
  readonly #refused = new Set<string>()
  readonly #unsubscribe: () => void

  constructor(root: string, report: ChangeListener) {
    this.#root = root
    this.#report = report
    this.#unsubscribe = eventQueue.onOverflow(() => report(null))
  }

  get isBlind(): boolean {
    return this.#refused.size > 0
  }

  add(directory: string): void {
    const parent = parentPath(directory)
    const siblings = this.#children.get(parent) ?? new Set()
    if (directory) this.#children.set(parent, siblings.add(directory))
    // Somebody may watch a directory below, which could be replaced unseen while this one had no watch.
    this.#reopenTree(directory)
  }

  remove(directory: string): void {
    const siblings = this.#children.get(parentPath(directory))
    if (siblings?.delete(directory) && siblings.size === 0) {
      this.#children.delete(parentPath(directory))
    }
    const opened = this.#watches.get(directory)
    if (opened) eventQueue.close(opened, true)
    this.#refused.delete(directory)
    this.#watches.delete(directory)
  }

  /**
   * inotify has queued an event by the time its cause returns, and each turn of the loop empties the
   * queue. The present turn may be past that point, so the next one is awaited too.
   */
  async flush(): Promise<boolean> {
    await setImmediate()
    await setImmediate()
    // An overflow is announced at the end of the turn that shows it.
    if (eventQueue.mayHaveOverflowed) await setImmediate()
    return true
  }

  renew(): void {
    for (const directory of this.#watches.keys()) this.#open(directory)
  }

  retry(): void {
    for (const directory of Array.from(this.#refused)) {
      this.#open(directory)
      if (this.#refused.has(directory)) return
    }
  }

  dispose(): void {
    this.#unsubscribe()
    for (const directory of this.#watches.keys()) this.remove(directory)
  }

  #open(directory: string): void {
    const previous = this.#watches.get(directory)
    this.#refused.delete(directory)
    const opened = this.#watch(directory)
    this.#watches.set(directory, opened)
    if (previous) eventQueue.close(previous, !opened)
  }

  #watch(directory: string): FSWatcher | null {
    const path = onDisk(this.#root, directory)
    try {
      if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return null
      const opened = watch(path, WATCH_OPTIONS, (_, name) => {
        eventQueue.count()
        if (name && this.#watches.get(directory) === opened) this.#notice(directory, name)
      })
      return opened.on('error', () => this.#report(null))
    } catch (error) {
      if (!NOTHING_TO_WATCH.has(codeOf(error) ?? '')) this.#refused.add(directory)
      return null
    }
  }

  #notice(directory: string, name: Buffer): void {
    const path = childPath(directory, decodeName(name))
    if (this.#watches.has(path)) this.#reopenTree(path)
    this.#report(path)
  }

  /** A watch follows its inode, so one on a directory that was moved or replaced is astray. */
  #reopenTree(directory: string): void {
    this.#open(directory)
    for (const child of this.#children.get(directory) ?? []) this.#reopenTree(child)
  }
}
