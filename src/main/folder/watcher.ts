import { statSync } from 'node:fs'
import { identityOf } from '../files/stamp.ts'
import { orUndefined } from '../files/stat.ts'
import { DirectoryWatches } from './directory-watches.ts'
import { TreeWatch } from './tree-watch.ts'
import type { ChangeListener, Watches } from './watches.ts'

/**
 * Reports which paths of a folder change. A report is only a hint: the path may be unchanged or
 * gone, and if it is a directory, anything below it may be new.
 */
export class FolderWatcher {
  readonly #root: string
  readonly #watches: Watches
  readonly #users = new Map<string, number>()
  readonly #listeners = new Set<ChangeListener>()
  #rootIdentity: string | undefined
  #isDisposed = false

  constructor(root: string, dataDir: string) {
    const Kind = process.platform === 'linux' ? DirectoryWatches : TreeWatch
    const report: ChangeListener = (path) => (path === null ? this.#startOver() : this.#tell(path))
    this.#root = root
    this.#rootIdentity = rootIdentityOf(root)
    this.#watches = new Kind(root, report, dataDir)
  }

  /** True while the system has no watch left for some directory, and every barrier means a rescan. */
  get isExhausted(): boolean {
    return this.#watches.isBlind
  }

  /** Watches one directory's own entries; '' is the root. Watch first, then list. */
  watch(directory: string): () => void {
    if (this.#isDisposed) return () => {}
    const users = this.#users.get(directory) ?? 0
    this.#users.set(directory, users + 1)
    if (users === 0) this.#watches.add(directory)
    let isHeld = true
    return () => {
      if (isHeld) this.#release(directory)
      isHeld = false
    }
  }

  /** The listener gets relative paths with forward slashes, or null when it must rescan. */
  subscribe(listener: ChangeListener): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** Resolves once every earlier change has been delivered. */
  async sync(): Promise<void> {
    if (this.#isDisposed) return
    const isComplete = !this.#watches.isBlind && (await this.#watches.flush())
    if (this.#isDisposed) return
    if (rootIdentityOf(this.#root) !== this.#rootIdentity) return this.#startOver()
    if (isComplete && !this.#watches.isBlind) return
    this.#watches.retry()
    this.#tell(null)
  }

  dispose(): void {
    this.#isDisposed = true
    this.#listeners.clear()
    this.#users.clear()
    this.#watches.dispose()
  }

  #release(directory: string): void {
    const users = this.#users.get(directory) ?? 0
    if (users > 1) this.#users.set(directory, users - 1)
    else if (this.#users.delete(directory)) this.#watches.remove(directory)
  }

  #startOver(): void {
    this.#rootIdentity = rootIdentityOf(this.#root)
    this.#watches.renew()
    this.#tell(null)
  }

  #tell(path: string | null): void {
    for (const listener of this.#listeners) listener(path)
  }
}

/** No watch reports that the folder itself was replaced. */
const rootIdentityOf = (root: string): string | undefined =>
  orUndefined(() => identityOf(statSync(root)))
