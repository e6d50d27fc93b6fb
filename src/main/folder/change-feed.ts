import type { FolderWatcher } from './watcher.ts'

const BATCH_MS = 150
const MAX_PATHS = 2000

/** Tells the window of a folder's changes in batches, for as long as some part of it looks. */
export class ChangeFeed {
  readonly #watcher: FolderWatcher
  readonly #deliver: (paths: string[] | null) => void
  readonly #releases = new Map<string, (() => void)[]>()
  #paths: Set<string> | null = new Set()
  #isFlushDue = false

  constructor(watcher: FolderWatcher, deliver: (paths: string[] | null) => void) {
    this.#watcher = watcher
    this.#deliver = deliver
  }

  /** Replaces the directories that one part watches. */
  watch(part: string, directories: string[]): void {
    const former = this.#releases.get(part) ?? []
    const releases = directories.map((directory) => this.#watcher.watch(directory))
    if (releases.length > 0) releases.push(this.#watcher.subscribe((path) => this.#note(path)))
    this.#releases.set(part, releases)
    for (const release of former) release()
  }

  #note(path: string | null): void {
    if (path === null || this.#paths?.size === MAX_PATHS) this.#paths = null
    else this.#paths?.add(path)
    if (!this.#isFlushDue) setTimeout(() => this.#flush(), BATCH_MS).unref()
    this.#isFlushDue = true
  }

  #flush(): void {
    this.#deliver(this.#paths && [...this.#paths])
    this.#paths = new Set()
    this.#isFlushDue = false
  }
}
