import { closeSync, mkdirSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'
import { UserError } from '../../../shared/phrase.ts'
import { removeFile, renamePath } from '../../files/held.ts'

const FIRST_SCHEMA = `
  -- data is null for content that lies in a file of its own.
  CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, data BLOB);
  CREATE TABLE entries (
    folder TEXT, name TEXT, stamp TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (folder, name)
  ) WITHOUT ROWID;
  CREATE TABLE records (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, call TEXT NOT NULL,
    owners TEXT NOT NULL, claims TEXT, status TEXT NOT NULL, touched TEXT NOT NULL DEFAULT '[]'
  );
  CREATE TABLE steps (
    record INTEGER, number INTEGER, path TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
    shared INTEGER NOT NULL, PRIMARY KEY (record, number)
  ) WITHOUT ROWID;
  `

/** Each takes the store from the version of its index to the next. */
export const MIGRATIONS = [
  FIRST_SCHEMA,
  `ALTER TABLE blobs ADD COLUMN list TEXT;
  ALTER TABLE records ADD COLUMN endedAt REAL NOT NULL DEFAULT 0;
  ALTER TABLE steps RENAME COLUMN shared TO doubt;
  UPDATE steps SET doubt = 2 WHERE record IN (SELECT number FROM records WHERE status = 'interrupted');
  CREATE TABLE noticed (path TEXT PRIMARY KEY, at REAL NOT NULL, isGone INTEGER NOT NULL);`,
]
const VERSION = MIGRATIONS.length

const USUAL_CACHE_KB = 2000
const INDEX_KB_PER_HASH = 0.1

// With these a commit is a plain write, which outlives a crash of the app; `flush` waits for the disk.
const SETTINGS = `
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 8000;`

const SQLITE_CORRUPT = 11
const SQLITE_FULL = 13
const SQLITE_NOTADB = 26

const errcodeOf = (error: unknown) => (error as { errcode?: number }).errcode

export const isDiskFull = (error: unknown): boolean => errcodeOf(error) === SQLITE_FULL

function connect(path: string): DatabaseSync {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  closeSync(openSync(path, 'a', 0o600))
  const connection = new DatabaseSync(path, { timeout: 5000 })
  try {
    const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version)
    if (version > VERSION) throw new UserError('common:newerFormat', { path })
    connection.exec(SETTINGS)
    if (version < VERSION) {
      const steps = MIGRATIONS.slice(version).join('\n')
      connection.exec(`BEGIN; ${steps} PRAGMA user_version = ${VERSION}; COMMIT`)
    }
    return connection
  } catch (error) {
    connection.close()
    throw error
  }
}

/** A damaged store is set aside, so that undo works again from here on. */
function connectOrStartOver(path: string): DatabaseSync {
  try {
    return connect(path)
  } catch (error) {
    const errcode = errcodeOf(error)
    if (errcode !== SQLITE_CORRUPT && errcode !== SQLITE_NOTADB) throw error
    renamePath(path, `${path}.damaged`)
    for (const suffix of ['-wal', '-shm']) removeFile(path + suffix)
    return connect(path)
  }
}

/** One folder's undo data. Writes gather in one transaction until `commit`. */
export class Database {
  readonly #connection: DatabaseSync
  readonly #statements = new Map<string, StatementSync>()

  constructor(path: string) {
    this.#connection = connectOrStartOver(path)
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[]
  }

  /** The one number that a query gives; 0 for null. */
  count(sql: string, ...values: SQLInputValue[]): number {
    return Number(Object.values(this.get<object>(sql, ...values) ?? {})[0] ?? 0)
  }

  write(sql: string, ...values: SQLInputValue[]): { changes: number; lastInsertRowid: number } {
    if (!this.#connection.isTransaction) this.#prepared('BEGIN IMMEDIATE').run()
    return this.#prepared(sql).run(...values) as { changes: number; lastInsertRowid: number }
  }

  commit(): void {
    if (this.#connection.isTransaction) this.#prepared('COMMIT').run()
  }

  /** Hashes go in at random places, so adding many is quick only with their index in memory. */
  makeRoomFor(hashes: number): void {
    const kilobytes = Math.ceil(USUAL_CACHE_KB + hashes * INDEX_KB_PER_HASH)
    this.#connection.exec(`PRAGMA cache_size = -${kilobytes}`)
  }

  /** Makes everything so far outlive a loss of power. */
  flush(): void {
    this.commit()
    this.#connection.exec('PRAGMA wal_checkpoint(TRUNCATE)')
    this.makeRoomFor(0)
  }

  /** Runs deletions so that what they delete leaves the disk. */
  erase(deletions: () => void): void {
    this.#connection.exec('PRAGMA secure_delete = ON')
    deletions()
    this.#connection.exec('PRAGMA incremental_vacuum; PRAGMA secure_delete = OFF')
    this.flush()
  }

  close(): void {
    try {
      this.commit()
    } finally {
      this.#connection.close()
    }
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)))
    return statement
  }
}
