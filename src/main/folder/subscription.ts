import type { FolderWatcher } from './watcher.ts'

/** Beyond this, scanning everything again is as cheap as going through the list. */
const MAX_PATHS = 100_000

export interface Changes {
  /** Relative to the folder. They come from every watched directory, whoever asked for the watch. */
  paths: string[]
  /** False if events were lost, and so anything may have changed. */
  isComplete: boolean
}

/** One user's share of the folder's watcher: the watches it holds, and the changes it has yet to take. */
export class Subscription {
  readonly #watcher: FolderWatcher
  readonly #releases = new Map<string, () => void>()
  readonly #unsubscribe: () => void
  readonly #paths = new Set<string>()
  #isComplete = true
  #isDisposed = false

  constructor(watcher: FolderWatcher, onChange?: (path: string | null) => void) {
    this.#watcher = watcher
    this.#unsubscribe = watcher.subscribe((path) => {
      if (path === null || this.#paths.size === MAX_PATHS) this.#isComplete = false
      else this.#paths.add(path)
      onChange?.(path)
    })
  }

  readonly watch = (directories: Iterable<string>): void => {
    if (this.#isDisposed) return
    for (const directory of directories) {
      if (!this.#releases.has(directory))
        this.#releases.set(directory, this.#watcher.watch(directory))
    }
  }

  readonly unwatch = (directories: Iterable<string>): void => {
    for (const directory of directories) {
      this.#releases.get(directory)?.()
      this.#releases.delete(directory)
    }
  }

  unwatchAll(): void {
    this.unwatch(this.#releases.keys())
  }

  /** What the watcher has reported since the last time. */
  take(): Changes {
    const changes = { paths: [...this.#paths], isComplete: this.#isComplete }
    this.#paths.clear()
    this.#isComplete = true
    return changes
  }

  /** Every change up to now. */
  readonly changes = async (): Promise<Changes> => {
    await this.#watcher.sync()
    return this.take()
  }

  dispose(): void {
    this.#isDisposed = true
    this.#unsubscribe()
    this.unwatchAll()
  }
}
