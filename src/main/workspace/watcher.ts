import { statSync } from 'node:fs'
import { join } from 'node:path'
import { parentPath } from '../../shared/files.ts'
import { eventQueue } from './event-queue.ts'
import { pathFrom } from './paths.ts'
import { WatchBarrier } from './watch-barrier.ts'
import { type ChangeListener, DirectoryWatches, TreeWatch, type Watches } from './watches.ts'

// Windows hands over a watch's first event at once and the rest when asked again.
const BARRIER_ROUNDS = process.platform === 'win32' ? 2 : 1

/**
 * Reports which paths of a folder change. A report is a hint to look: the path may be unchanged or
 * gone, and if it is a directory, anything below it may be new.
 */
export class FolderWatcher {
  readonly #root: string
  readonly #watches: Watches
  readonly #barrier: WatchBarrier
  /** Where the cookies lie, seen from the folder, which may hold the app's data. */
  readonly #cookies: string
  readonly #users = new Map<string, number>()
  readonly #listeners = new Set<ChangeListener>()
  #rootIdentity: string | undefined
  #isDisposed = false

  constructor(root: string, dataDir: string) {
    const cookies = join(dataDir, 'cookies')
    const Kind = process.platform === 'linux' ? DirectoryWatches : TreeWatch
    this.#root = root
    this.#rootIdentity = identityOf(root)
    this.#cookies = pathFrom(root, cookies)
    this.#barrier = new WatchBarrier(cookies)
    this.#watches = new Kind(root, (path) => {
      if (path === null) this.#startOver()
      else if (parentPath(path) !== this.#cookies) this.#tell(path)
    })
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
    let isComplete = !this.#watches.isBlind
    for (let round = 0; isComplete && round < BARRIER_ROUNDS; round++) {
      isComplete = await this.#barrier.pass()
    }
    if (this.#isDisposed) return
    if (identityOf(this.#root) !== this.#rootIdentity) return this.#startOver()
    if (isComplete && !this.#watches.isBlind) {
      // An overflow is announced at the end of the loop's turn.
      if (eventQueue.mayHaveOverflowed) await new Promise(setImmediate)
      return
    }
    this.#watches.retry()
    this.#tell(null)
  }

  dispose(): void {
    this.#isDisposed = true
    this.#listeners.clear()
    this.#users.clear()
    this.#watches.dispose()
    this.#barrier.close()
  }

  #release(directory: string): void {
    const users = this.#users.get(directory) ?? 0
    if (users > 1) this.#users.set(directory, users - 1)
    else if (this.#users.delete(directory)) this.#watches.remove(directory)
  }

  #startOver(): void {
    this.#rootIdentity = identityOf(this.#root)
    this.#watches.renew()
    this.#tell(null)
  }

  #tell(path: string | null): void {
    for (const listener of this.#listeners) listener(path)
  }
}

/** No watch reports that the folder itself was replaced. */
function identityOf(root: string): string | undefined {
  try {
    const { ino, birthtimeMs } = statSync(root)
    return `${ino}:${birthtimeMs}`
  } catch {
    return undefined
  }
}
