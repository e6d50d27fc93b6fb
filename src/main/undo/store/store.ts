import { statfsSync } from 'node:fs'
import { join } from 'node:path'
import { versionOf } from '../../files/stamp.ts'
import { databasePathOf, storeDirOf } from '../layout.ts'
import { Blobs } from './blobs.ts'
import { Database } from './database.ts'
import { Entries } from './entries.ts'
import { HeldFiles } from './held-files.ts'
import { Records } from './records.ts'

/** Copies never take the last of the disk. */
const DISK_RESERVE_BYTES = 256 * 1024 ** 2
/** A deleted file that only our link keeps has any size, so it is bounded by time. */
const HOLD_FOR_MS = 7 * 24 * 60 * 60 * 1000

/** All that is kept for one folder. */
export class Store {
  readonly database: Database
  readonly blobs: Blobs
  readonly held: HeldFiles
  readonly entries: Entries
  readonly records: Records
  readonly #directory: string

  constructor(workspaceDataDir: string) {
    this.#directory = storeDirOf(workspaceDataDir)
    this.database = new Database(databasePathOf(workspaceDataDir))
    this.blobs = new Blobs(this.database, join(this.#directory, 'large'))
    this.held = new HeldFiles(join(this.#directory, 'held'))
    this.entries = new Entries(this.database)
    this.records = new Records(this.database)
  }

  /** How large the content may grow before the disk is nearly full. */
  get diskCeiling(): number {
    const { bavail, bsize } = statfsSync(this.#directory)
    return this.blobs.bytes + bavail * bsize - DISK_RESERVE_BYTES
  }

  forget(conversationId: string): void {
    if (!this.records.forget(conversationId)) return
    this.blobs.collect()
    this.releaseHeld(true)
  }

  /** Keeps the deleted files that a record can bring back, and if `isInUse` those that still exist. */
  releaseHeld(isInUse: boolean): void {
    let wanted: Set<string> | undefined
    this.held.release((stats) => {
      if (stats.nlink > 1) return isInUse
      wanted ??= this.records.heldVersions()
      return wanted.has(versionOf(stats)) && Date.now() - stats.ctimeMs < HOLD_FOR_MS
    })
  }
}
