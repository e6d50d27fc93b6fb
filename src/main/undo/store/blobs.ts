import { createHash, hash as digest } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import type { Database } from './database.ts'

/** Larger content gets a file of its own, which can be a reflink. */
const INLINE_BYTES = 256 * 1024

export const hashOf = (bytes: Uint8Array): string => digest('sha256', bytes, 'base64url')

const IN_FOLDER = `SELECT state ->> 'content' FROM entries`
const IN_HISTORY = `
  SELECT before ->> 'content' FROM steps WHERE before != 'null' UNION ALL
  SELECT after ->> 'content' FROM steps WHERE after != 'null'`

/** File contents, each kept once under its hash. */
export class Blobs {
  readonly #database: Database
  readonly #directory: string
  readonly #chunk = Buffer.allocUnsafe(INLINE_BYTES)
  #bytes: number

  constructor(database: Database, directory: string) {
    this.#database = database
    this.#directory = directory
    this.#bytes = this.#sum()
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 })
  }

  get bytes(): number {
    return this.#bytes
  }

  /** Of content that the folder no longer holds. */
  get historyBytes(): number {
    return this.#database.count(`SELECT sum(size) FROM blobs WHERE hash NOT IN (${IN_FOLDER})`)
  }

  put(bytes: Uint8Array): string {
    return this.#add(hashOf(bytes), bytes.length, bytes)
  }

  putFile(path: string | Buffer, size: number): string {
    if (size < INLINE_BYTES) {
      const fd = fs.openSync(path, READ_FLAGS)
      try {
        const length = fs.readSync(fd, this.#chunk)
        if (length === size) return this.put(this.#chunk.subarray(0, length))
      } finally {
        fs.closeSync(fd)
      }
    }
    return this.#putCopy(path)
  }

  /** Undefined if the content is gone. */
  sizeOf(hash: string): number | undefined {
    const row = this.#database.get<{ size: number; isInline: number }>(
      `SELECT size, typeof(data) != 'null' AS isInline FROM blobs WHERE hash = ?`,
      hash,
    )
    const isKept = row && (row.isInline || row.size === 0 || fs.existsSync(this.#pathOf(hash)))
    return isKept ? row.size : undefined
  }

  read(hash: string): Buffer {
    const size = this.sizeOf(hash)
    if (size === undefined) throw new UserError('undo:dataMissing')
    if (size === 0) return Buffer.alloc(0)
    const sql = 'SELECT data FROM blobs WHERE hash = ?'
    const data = this.#database.get<{ data: Uint8Array | null }>(sql, hash)?.data
    const bytes = data ? Buffer.from(data) : fs.readFileSync(this.#pathOf(hash))
    if (hashOf(bytes) !== hash) throw new UserError('undo:dataMissing')
    return bytes
  }

  /** Drops the content that nothing refers to. */
  collect(): void {
    this.#database.erase(() => {
      this.#database.write(
        `DELETE FROM blobs WHERE hash NOT IN (${IN_FOLDER} UNION ALL ${IN_HISTORY})`,
      )
    })
    for (const name of fs.readdirSync(this.#directory)) {
      if (this.sizeOf(name) === undefined) fs.rmSync(this.#pathOf(name), { force: true })
    }
    this.#bytes = this.#sum()
  }

  /** Hashes the copy, since the original may be changing. */
  #putCopy(path: string | Buffer): string {
    const copy = this.#pathOf('incoming')
    try {
      fs.copyFileSync(path, copy, fs.constants.COPYFILE_FICLONE)
      fs.chmodSync(copy, 0o600)
      const { hash, size } = this.#digest(copy)
      if (this.sizeOf(hash) === undefined) fs.renameSync(copy, this.#pathOf(hash))
      return this.#add(hash, size, null)
    } finally {
      fs.rmSync(copy, { force: true })
    }
  }

  #digest(path: string): { hash: string; size: number } {
    const hash = createHash('sha256')
    const fd = fs.openSync(path, 'r')
    let size = 0
    try {
      for (let length; (length = fs.readSync(fd, this.#chunk)) > 0; size += length) {
        hash.update(this.#chunk.subarray(0, length))
      }
    } finally {
      fs.closeSync(fd)
    }
    return { hash: hash.digest('base64url'), size }
  }

  #add(hash: string, size: number, data: Uint8Array | null): string {
    const sql = 'INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)'
    this.#bytes += size * this.#database.write(sql, hash, size, data).changes
    return hash
  }

  #sum(): number {
    return this.#database.count('SELECT sum(size) FROM blobs')
  }

  #pathOf(hash: string): string {
    return join(this.#directory, hash)
  }
}
