import { FileIndex } from './index/file-index.ts'
import { Inventory } from './inventory.ts'
import { PathLocks } from '../files/write/path-locks.ts'
import { FolderWatcher } from './watcher.ts'
import { recoverWrites, WriteJournal } from '../files/write/write-journal.ts'

/** An open folder: the one view of it that every conversation, undo, search and the sandbox share. */
export class Folder {
  /** Absolute, with links resolved. */
  readonly root: string
  /** This folder's own place in the app's data. */
  readonly dataDir: string
  /** All of the app's data, which no search enters. */
  readonly appDataDir: string
  readonly watcher: FolderWatcher
  readonly inventory: Inventory
  readonly index: FileIndex
  readonly locks = new PathLocks()
  readonly journal: WriteJournal
  /** Resolves once the writes that a crash interrupted are rolled back, with any failures. */
  readonly recovered: Promise<unknown[]>

  constructor(root: string, dataDir: string, appDataDir: string) {
    this.root = root
    this.dataDir = dataDir
    this.appDataDir = appDataDir
    this.recovered = recoverWrites(dataDir)
    this.journal = new WriteJournal(dataDir)
    this.watcher = new FolderWatcher(root, dataDir)
    this.inventory = new Inventory(root, this.watcher)
    this.index = new FileIndex(root, this.watcher)
  }

  async dispose(): Promise<void> {
    await this.index.dispose()
    this.inventory.dispose()
    this.watcher.dispose()
  }
}
