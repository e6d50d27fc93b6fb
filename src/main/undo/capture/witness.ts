import { ancestorsOf } from '../../../shared/files.ts'
import { statAt } from '../../folder/disk.ts'
import type { Database } from '../store/database.ts'
import type { FolderWatches } from './folder-watches.ts'

/**
 * While a command runs, notes which paths have changed so far. After a crash, that tells the
 * command's changes from what the person did before the app was back.
 */
export class Witness {
  readonly #root: string
  readonly #database: Database
  readonly #watches: FolderWatches
  #isOn = false
  #hasNotes = true

  constructor(root: string, database: Database, watches: FolderWatches) {
    this.#root = root
    this.#database = database
    this.#watches = watches
  }

  start(): void {
    if (!this.#isOn) this.#watches.takeNews()
    this.#isOn = true
  }

  stop(): void {
    this.#isOn = false
  }

  /** For when no command is open any more. */
  clear(): void {
    this.stop()
    if (this.#hasNotes) this.#database.write('DELETE FROM noticed')
    this.#hasNotes = false
  }

  /** Whether the path came to its present state while the app was still there to see it. */
  hasWitnessed(path: string): boolean {
    const sql = 'SELECT max(at) FROM noticed WHERE path IN (SELECT value FROM json_each(?))'
    const noticedAt = this.#database.count(sql, JSON.stringify([...ancestorsOf(path), path]))
    const found = statAt(this.#root, path)
    if (typeof found === 'object') return found.ctimeMs < noticedAt
    const gone = 'SELECT 1 FROM noticed WHERE isGone AND path IN (SELECT value FROM json_each(?))'
    return Boolean(this.#database.get(gone, JSON.stringify([...ancestorsOf(path), path])))
  }

  async note(): Promise<void> {
    if (this.#isOn) await this.#watches.sync()
    if (!this.#isOn) return
    for (const path of this.#watches.takeNews()) {
      const isGone = Number(statAt(this.#root, path) === 'absent')
      const sql = 'INSERT OR REPLACE INTO noticed VALUES (?, ?, ?)'
      this.#database.write(sql, path, Date.now(), isGone)
      this.#hasNotes = true
    }
  }
}
