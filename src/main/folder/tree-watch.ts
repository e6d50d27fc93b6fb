import { type FSWatcher, watch } from 'node:fs'
import { join, sep } from 'node:path'
import { parentPath } from '../../shared/files.ts'
import { pathFrom } from '../files/paths.ts'
import { decodeName } from '../files/raw-names.ts'
import { WatchBarrier } from './watch-barrier.ts'
import { type ChangeListener, WATCH_OPTIONS, type Watches } from './watches.ts'

// Windows hands over a watch's first event at once and the rest when asked again.
const BARRIER_ROUNDS = process.platform === 'win32' ? 2 : 1

/** macOS and Windows: one watch on the whole tree, narrowed to the directories that are wanted. */
export class TreeWatch implements Watches {
  readonly #root: string
  readonly #report: ChangeListener
  readonly #wanted = new Set<string>()
  readonly #barrier: WatchBarrier
  /** Where the cookies lie, seen from the folder, which may hold the app's data. */
  readonly #cookies: string
  #watch: FSWatcher | undefined

  constructor(root: string, report: ChangeListener, dataDir: string) {
    const cookies = join(dataDir, 'cookies')
    this.#root = root
    this.#report = report
    this.#cookies = pathFrom(root, cookies)
    this.#barrier = new WatchBarrier(cookies)
    this.retry()
  }

  get isBlind(): boolean {
    return !this.#watch
  }

  add(directory: string): void {
    this.#wanted.add(directory)
  }

  remove(directory: string): void {
    this.#wanted.delete(directory)
  }

  async flush(): Promise<boolean> {
    for (let round = 0; round < BARRIER_ROUNDS; round++) {
      if (!(await this.#barrier.pass())) return false
    }
    return true
  }

  renew(): void {
    this.#close()
    this.retry()
  }

  retry(): void {
    try {
      this.#watch ??= watch(this.#root, { ...WATCH_OPTIONS, recursive: true }, (event, name) =>
        this.#notice(event, name),
      ).on('error', () => this.#close())
    } catch {
      // It stays blind, and every barrier asks for a rescan.
    }
  }

  dispose(): void {
    this.#close()
    this.#barrier.close()
  }

  #close(): void {
    this.#watch?.close()
    this.#watch = undefined
  }

  #notice(event: string, name: Buffer | null): void {
    // Windows reports an overflow as an event without a name.
    if (!name) return this.#report(null)
    const path = decodeName(name).replaceAll(sep, '/')
    // It also reports a directory as changed whenever something in it is.
    const isEcho = process.platform === 'win32' && event === 'change' && this.#wanted.has(path)
    const folder = parentPath(path)
    if (!isEcho && folder !== this.#cookies && this.#wanted.has(folder)) this.#report(path)
  }
}
