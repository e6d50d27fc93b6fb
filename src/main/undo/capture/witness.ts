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

  /** Whether the app saw the path change before it died, and whether that was its last change. */
  accountOf(path: string): 'as-it-is' | 'earlier' | 'never' {
    const { at, isGone } = this.#database.get<{ at: number | null; isGone: number }>(
      `SELECT max(at) AS at, max(isGone) AS isGone FROM noticed
      WHERE path IN (SELECT value FROM json_each(?))`,
      JSON.stringify([...ancestorsOf(path), path]),
    )!
    if (at === null) return 'never'
    const found = statAt(this.#root, path)
    return (typeof found === 'object' ? found.ctimeMs < at + 1 : isGone) ? 'as-it-is' : 'earlier'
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
