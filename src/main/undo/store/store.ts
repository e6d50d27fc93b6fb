import { statfsSync } from 'node:fs'
import { join } from 'node:path'
import { databasePathOf, storeDirOf } from '../layout.ts'
import { Blobs } from './blobs.ts'
import { Database } from './database.ts'
import { Entries } from './entries.ts'
import { Records } from './records.ts'

/** Copies never take the last of the disk. */
const DISK_RESERVE_BYTES = 256 * 1024 ** 2
/** Earlier versions that nothing refers to are collected once this much has been added. */
const COLLECT_AFTER_BYTES = 128 * 1024 ** 2

/** All that is kept for one folder. */
export class Store {
  readonly database: Database
  readonly blobs: Blobs
  readonly entries: Entries
  readonly records: Records
  readonly #directory: string
  #bytesWhenTidy: number

  constructor(workspaceDataDir: string) {
    this.#directory = storeDirOf(workspaceDataDir)
    this.database = new Database(databasePathOf(workspaceDataDir))
    this.blobs = new Blobs(this.database, join(this.#directory, 'large'))
    this.entries = new Entries(this.database)
    this.records = new Records(this.database)
    this.#bytesWhenTidy = this.blobs.bytes
  }

  /** How large the content may grow before the disk is nearly full. */
  get diskCeiling(): number {
    const { bavail, bsize } = statfsSync(this.#directory)
    return this.blobs.bytes + bavail * bsize - DISK_RESERVE_BYTES
  }

  forget(conversationId: string): void {
    if (this.records.forget(conversationId)) this.blobs.collect()
  }

  /** Makes room when the quota is near, by dropping the oldest records before `keepFrom`. */
  tidy(quotaBytes: number, keepFrom: number): void {
    const isCrowded = () => this.blobs.bytes > quotaBytes * 0.75
    const added = this.blobs.bytes - this.#bytesWhenTidy
    if (added < COLLECT_AFTER_BYTES && !(added > 0 && isCrowded())) return
    this.blobs.collect()
    while (isCrowded() && this.blobs.historyBytes > quotaBytes / 4) {
      if (!this.records.dropOldest(keepFrom)) break
      this.blobs.collect()
    }
    this.#bytesWhenTidy = this.blobs.bytes
  }
}
