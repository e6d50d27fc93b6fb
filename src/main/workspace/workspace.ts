import { FileIndex } from './file-index.ts'
import { PathLocks } from './path-locks.ts'
import { recoverWrites } from './safe-write.ts'
import { FolderWatcher } from './watcher.ts'

/** An open folder. Every conversation in it shares this object. */
export class Workspace {
  /** Absolute, with links resolved. */
  readonly root: string
  /** This folder's own place in the app's data. */
  readonly dataDir: string
  readonly watcher: FolderWatcher
  readonly index: FileIndex
  readonly locks = new PathLocks()
  /** Resolves once the writes that a crash interrupted are rolled back. */
  readonly recovered: Promise<void>

  constructor(root: string, dataDir: string) {
    this.root = root
    this.dataDir = dataDir
    this.recovered = recoverWrites(dataDir)
    this.watcher = new FolderWatcher(root, dataDir)
    this.index = new FileIndex(root, this.watcher)
  }

  async dispose(): Promise<void> {
    await this.index.dispose()
    this.watcher.dispose()
  }
}
