import { childPath, nameOf, parentPath } from '../../../shared/files.ts'
import type { PathState } from '../state.ts'
import type { Database } from './database.ts'

export interface Entry {
  state: PathState
  /** How the path looked to `lstat` when it was read. */
  stamp: string
}

interface Row {
  folder: string
  name: string
  stamp: string
  state: string
}

const FOR_WANT_OF_ROOM = new Set<PathState['skipped']>(['too-large', 'quota', 'too-many'])

// '0' is the character after '/'.
const BELOW = `(folder = ?1 OR (folder >= ?1 || '/' AND folder < ?1 || '0'))`

const entryOf = ({ stamp, state }: Row): Entry => ({ stamp, state: JSON.parse(state) })
const withPath = (row: Row): [string, Entry] => [childPath(row.folder, row.name), entryOf(row)]

/** The folder as it was last seen. It lives on disk, so memory does not grow with the folder. */
export class Entries {
  /** What is left out for want of room, rather than by its kind. */
  readonly wanting = new Map<string, PathState>()
  readonly #database: Database
  #count: number

  constructor(database: Database) {
    this.#database = database
    this.#count = database.count('SELECT count(*) FROM entries')
    for (const [path, { state }] of this.skippedBelow('', -1)) this.#noteWanting(path, state)
  }

  get count(): number {
    return this.#count
  }

  get(path: string): Entry | undefined {
    const sql = 'SELECT stamp, state FROM entries WHERE folder = ? AND name = ?'
    const row = this.#database.get<Row>(sql, parentPath(path), nameOf(path))
    return row && entryOf(row)
  }

  /** By name. */
  stampsIn(folder: string): Map<string, string> {
    const rows = this.#database.all<Row>('SELECT name, stamp FROM entries WHERE folder = ?', folder)
    return new Map(rows.map(({ name, stamp }) => [name, stamp]))
  }

  below(folder: string): [string, Entry][] {
    return this.#database.all<Row>(`SELECT * FROM entries WHERE ${BELOW}`, folder).map(withPath)
  }

  skippedBelow(folder: string, limit: number): [string, Entry][] {
    const sql = `SELECT * FROM entries WHERE ${folder ? BELOW : `?1 = ''`}
      AND instr(state, '"skipped":') LIMIT ?2`
    return this.#database.all<Row>(sql, folder, limit).map(withPath)
  }

  /** The files with any of these contents. */
  holding(hashes: string[]): [string, Entry][] {
    const sql = `SELECT * FROM entries WHERE state ->> 'content' IN (SELECT value FROM json_each(?))`
    return this.#database.all<Row>(sql, JSON.stringify(hashes)).map(withPath)
  }

  hasSkipped(reason: PathState['skipped']): boolean {
    const sql = 'SELECT 1 FROM entries WHERE instr(state, ?) LIMIT 1'
    return Boolean(this.#database.get(sql, `"skipped":"${reason}"`))
  }

  set(path: string, { stamp, state }: Entry, isNew: boolean): void {
    const sql = 'INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)'
    this.#database.write(sql, parentPath(path), nameOf(path), stamp, JSON.stringify(state))
    if (isNew) this.#count++
    this.#noteWanting(path, state)
  }

  delete(path: string): void {
    const sql = 'DELETE FROM entries WHERE folder = ? AND name = ?'
    this.#count -= this.#database.write(sql, parentPath(path), nameOf(path)).changes
    this.wanting.delete(path)
  }

  deleteBelow(folder: string): void {
    this.#count -= this.#database.write(`DELETE FROM entries WHERE ${BELOW}`, folder).changes
    for (const path of this.wanting.keys()) {
      if (path.startsWith(`${folder}/`)) this.wanting.delete(path)
    }
  }

  #noteWanting(path: string, state: PathState): void {
    if (FOR_WANT_OF_ROOM.has(state.skipped)) this.wanting.set(path, state)
    else this.wanting.delete(path)
  }
}
