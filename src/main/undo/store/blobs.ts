import { createHash, randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../../shared/phrase.ts'
import { removeFile, whenFreeSync } from '../../files/held.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import {
  BLOCK_BYTES,
  type BlockList,
  blocksOfBytes,
  blocksOfFile,
  hashOf,
  hashOfList,
  listBlocks,
} from './blocks.ts'
import type { Database } from './database.ts'

const IN_FOLDER = `SELECT state ->> 'content' FROM entries`
const IN_HISTORY = `
  SELECT before ->> 'content' FROM steps WHERE before != 'null' AND before ->> 'skipped' IS NULL
  UNION ALL
  SELECT after ->> 'content' FROM steps WHERE after != 'null' AND after ->> 'skipped' IS NULL`
const packsOf = (hashes: string): string => `
  SELECT value ->> 'pack' FROM blobs, json_each(list, '$.blocks')
  WHERE list IS NOT NULL AND hash IN (${hashes})`
const STORED_BYTES = 'SELECT sum(size) FROM blobs WHERE list IS NULL'

function reading<T>(path: string | Buffer, read: (fd: number) => T): T {
  const fd = fs.openSync(path, READ_FLAGS)
  try {
    return read(fd)
  } finally {
    fs.closeSync(fd)
  }
}

const packsIn = ({ blocks }: BlockList): string[] => [...new Set(blocks.map(({ pack }) => pack))]

/**
 * File contents, each kept once under its hash. Less than a block lies in the database. More is a
 * list of blocks, which lie in packs: files of their own, of which a file's first can be a reflink.
 */
export class Blobs {
  readonly #database: Database
  readonly #directory: string
  readonly #chunk = Buffer.allocUnsafe(BLOCK_BYTES)
  /** The sizes of the large contents that version 1 kept whole, under their plain hash. */
  readonly #wholeSizes: Set<number>
  #bytes: number

  constructor(database: Database, directory: string) {
    this.#database = database
    this.#directory = directory
    this.#bytes = database.count(STORED_BYTES)
    const whole = database.all<{ size: number }>(`SELECT size FROM blobs
      WHERE typeof(data) = 'null' AND list IS NULL AND hash NOT LIKE 'pack.%' AND size > 0`)
    this.#wholeSizes = new Set(whole.map(({ size }) => size))
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 })
  }

  get bytes(): number {
    return this.#bytes
  }

  /** Of content that the folder no longer holds. */
  get historyBytes(): number {
    const current = `${IN_FOLDER} UNION ALL ${packsOf(IN_FOLDER)}`
    return this.#database.count(`${STORED_BYTES} AND hash NOT IN (${current})`)
  }

  put(bytes: Uint8Array): string {
    if (bytes.length < BLOCK_BYTES) return this.#add(hashOf(bytes), bytes.length, bytes)
    const source = () => blocksOfBytes(bytes)
    return this.#keptWhole(bytes.length, source) ?? this.#putBlocks(source())
  }

  /** `earlier` is the hash of the file's last version, with which this one may share blocks. */
  putFile(path: string | Buffer, size: number, earlier?: string): string {
    return reading(path, (fd) => {
      if (size < BLOCK_BYTES) {
        const length = fs.readSync(fd, this.#chunk)
        if (length < BLOCK_BYTES) return this.put(this.#chunk.subarray(0, length))
      }
      const present = fs.fstatSync(fd).size
      const whole = this.#keptWhole(present, () => blocksOfFile(fd, present))
      if (whole) return whole
      const base = earlier && this.sizeOf(earlier) ? this.#listOf(earlier) : undefined
      return base ? this.#putBlocks(blocksOfFile(fd, present), base) : this.#putCopy(path)
    })
  }

  /** Undefined if the content is gone. */
  sizeOf(hash: string): number | undefined {
    const row = this.#database.get<{ size: number; isInline: number }>(
      `SELECT size, typeof(data) != 'null' AS isInline FROM blobs WHERE hash = ?`,
      hash,
    )
    if (!row || row.isInline || row.size === 0) return row?.size
    const list = this.#listOf(hash)
    const files = list ? packsIn(list) : [hash]
    return files.every((name) => fs.existsSync(this.#pathOf(name))) ? row.size : undefined
  }

  read(hash: string): Buffer {
    const size = this.sizeOf(hash)
    if (size === undefined) throw new UserError('undo:dataMissing')
    if (size === 0) return Buffer.alloc(0)
    const list = this.#listOf(hash)
    if (list) return this.#readBlocks(list, size)
    const sql = 'SELECT data FROM blobs WHERE hash = ?'
    const data = this.#database.get<{ data: Uint8Array | null }>(sql, hash)?.data
    const bytes = data ? Buffer.from(data) : fs.readFileSync(this.#pathOf(hash))
    if (hashOf(bytes) !== hash) throw new UserError('undo:dataMissing')
    return bytes
  }

  /** Drops the content that nothing refers to. */
  collect(): void {
    const used = `${IN_FOLDER} UNION ALL ${IN_HISTORY}`
    this.#database.erase(() => {
      this.#database.write(
        `DELETE FROM blobs WHERE hash NOT IN (${used} UNION ALL ${packsOf(used)})`,
      )
    })
    for (const name of fs.readdirSync(this.#directory)) {
      if (this.sizeOf(name) === undefined) removeFile(this.#pathOf(name))
    }
    this.#bytes = this.#database.count(STORED_BYTES)
  }

  /** Equal content must have one name, so what version 1 stored goes on being found by its own. */
  #keptWhole(size: number, source: () => Iterable<Uint8Array>): string | undefined {
    if (!this.#wholeSizes.has(size)) return undefined
    const whole = createHash('sha256')
    for (const bytes of source()) whole.update(bytes)
    const hash = whole.digest('base64url')
    return this.sizeOf(hash) === undefined ? undefined : hash
  }

  /** Lists the copy's blocks, since the original may be changing. */
  #putCopy(path: string | Buffer): string {
    return this.#withPack((place, keep) => {
      fs.copyFileSync(path, place, fs.constants.COPYFILE_FICLONE)
      fs.chmodSync(place, 0o600)
      return reading(place, (fd) =>
        listBlocks(blocksOfFile(fd, fs.fstatSync(fd).size), undefined, keep),
      )
    })
  }

  #putBlocks(source: Iterable<Uint8Array>, earlier?: BlockList): string {
    return this.#withPack((place, keep) =>
      listBlocks(source, earlier, (bytes) => {
        whenFreeSync(() => fs.appendFileSync(place, bytes, { mode: 0o600 }))
        return keep(bytes)
      }),
    )
  }

  /** Stores the list that `fill` gives, with the new pack if the content is new and needs it. */
  #withPack(
    fill: (place: string, keep: Parameters<typeof listBlocks>[2]) => ReturnType<typeof listBlocks>,
  ): string {
    const pack = `pack.${randomUUID()}`
    let packed = 0
    let isUsed = false
    try {
      const { list, size } = fill(this.#pathOf(pack), ({ length }) => {
        packed += length
        return { pack, offset: packed - length }
      })
      // The file shrank while it was read.
      if (size < BLOCK_BYTES) return this.put(this.#readBlocks(list, size))
      const hash = hashOfList(list)
      if (this.sizeOf(hash) !== undefined) return hash
      isUsed = packed > 0
      if (isUsed) this.#add(pack, packed, null)
      const sql = 'INSERT OR REPLACE INTO blobs (hash, size, list) VALUES (?, ?, ?)'
      this.#database.write(sql, hash, size, JSON.stringify(list))
      return hash
    } finally {
      if (!isUsed) removeFile(this.#pathOf(pack))
    }
  }

  #readBlocks({ blocks }: BlockList, size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size)
    for (const [index, { hash, pack, offset }] of blocks.entries()) {
      const part = bytes.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES)
      reading(this.#pathOf(pack), (fd) => fs.readSync(fd, part, 0, part.length, offset))
      if (hashOf(part) !== hash) throw new UserError('undo:dataMissing')
    }
    return bytes
  }

  #listOf(hash: string): BlockList | undefined {
    const sql = 'SELECT list FROM blobs WHERE hash = ? AND list IS NOT NULL'
    const row = this.#database.get<{ list: string }>(sql, hash)
    return row && JSON.parse(row.list)
  }

  #add(hash: string, size: number, data: Uint8Array | null): string {
    const sql = 'INSERT OR IGNORE INTO blobs (hash, size, data) VALUES (?, ?, ?)'
    this.#bytes += size * this.#database.write(sql, hash, size, data).changes
    return hash
  }

  #pathOf(name: string): string {
    return join(this.#directory, name)
  }
}
