import { randomUUID } from 'node:crypto'
import type { PlannedFile, Uncovered } from '../../../shared/changes.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { Step } from '../state.ts'
import { BLOCK_BYTES } from './blocks.ts'
import type { Database } from './database.ts'

/** What one call, sweep or undo changed is a record of steps. */
export interface OpenRecord {
  number: number
  id: string
  conversationId: string
  /** The paths that it alone writes. Left out for a command, which may write any. */
  claims?: Set<string>
  startedAt: number
  /** The uncovered folders in which something happened meanwhile. */
  touched: Map<string, Touched>
}

export interface Touched extends Uncovered {
  /** Some of the paths that vanished from it. */
  vanished?: string[]
}

/** Why a step may not be its record's. Stored by index. */
const DOUBTS = [undefined, 'several-commands', 'after-crash', 'background'] as const
export type StepDoubt = (typeof DOUBTS)[number]

export interface RecordedStep extends Step {
  during: PlannedFile['during']
  /** The number of its record, and when that was closed. */
  record: number
  endedAt: number
}

export interface History {
  /** In the order in which they happened. */
  steps: RecordedStep[]
  touched: (Touched & { record: number })[]
}

interface RecordRow {
  number: number
  id: string
  owners: string
  claims: string | null
  status: 'open' | 'closed' | 'interrupted'
  touched: string
  endedAt: number
}

interface StepRow {
  number: number
  path: string
  before: string
  after: string
  doubt: number
}

const OWNED_BY = 'EXISTS (SELECT 1 FROM json_each(owners) WHERE value = ?1)'

const touchedIn = ({ number, touched }: RecordRow): History['touched'] =>
  JSON.parse(touched).map((each: Touched) => ({ ...each, record: number }))

export class Records {
  readonly #database: Database
  #lastStep: number

  constructor(database: Database) {
    this.#database = database
    this.#lastStep = database.count('SELECT max(number) FROM steps')
  }

  get isEmpty(): boolean {
    return !this.#database.get('SELECT 1 FROM records LIMIT 1')
  }

  open(conversationId: string, callId: string, claims?: string[]): OpenRecord {
    const [id, startedAt] = [randomUUID(), Date.now()]
    // While a record is open, `endedAt` holds when it began.
    const { lastInsertRowid: number } = this.#database.write(
      `INSERT INTO records (id, call, owners, claims, endedAt, status) VALUES (?, ?, ?, ?, ?, 'open')`,
      id,
      callId,
      JSON.stringify([conversationId]),
      claims ? JSON.stringify(claims) : null,
      startedAt,
    )
    const record = { number, id, conversationId, startedAt, touched: new Map() }
    return { ...record, claims: claims && new Set(claims) }
  }

  /** What a crash left open. */
  leftOpen(): OpenRecord[] {
    return this.#database
      .all<RecordRow>(`SELECT * FROM records WHERE status = 'open'`)
      .map(({ number, id, owners, claims, endedAt, touched }) => ({
        number,
        id,
        conversationId: JSON.parse(owners)[0],
        claims: claims === null ? undefined : new Set<string>(JSON.parse(claims)),
        startedAt: endedAt,
        touched: new Map(JSON.parse(touched).map((each: Touched) => [each.path, each])),
      }))
  }

  /** Saves what an open record has touched so far, in case the app dies. */
  noteTouched({ number }: OpenRecord, touched: Touched[]): void {
    const sql = 'UPDATE records SET touched = ? WHERE number = ?'
    this.#database.write(sql, JSON.stringify(touched), number)
  }

  add(record: OpenRecord, { path, before, after }: Step, doubt?: StepDoubt): void {
    this.#database.write(
      'INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)',
      record.number,
      ++this.#lastStep,
      path,
      JSON.stringify(before),
      JSON.stringify(after),
      DOUBTS.indexOf(doubt),
    )
  }

  close({ number, touched }: OpenRecord, status: RecordRow['status']): void {
    const sql = 'UPDATE records SET status = ?, touched = ?, endedAt = ? WHERE number = ?'
    this.#database.write(sql, status, JSON.stringify([...touched.values()]), Date.now(), number)
  }

  discard({ number }: Pick<OpenRecord, 'number'>): void {
    this.#database.write('DELETE FROM steps WHERE record = ?', number)
    this.#database.write('DELETE FROM records WHERE number = ?', number)
  }

  idOfCall(conversationId: string, callId: string): string | undefined {
    const sql = `SELECT id FROM records WHERE call = ?2 AND ${OWNED_BY} ORDER BY number DESC`
    return this.#database.get<RecordRow>(sql, conversationId, callId)?.id
  }

  has(id: string): boolean {
    return Boolean(this.#database.get('SELECT 1 FROM records WHERE id = ?', id))
  }

  /** Throws if any of the records is gone. With `paths`, only their steps are read. */
  history(ids: string[], paths?: string[]): History {
    const records = Array.from(new Set(ids), (id) => {
      const sql = 'SELECT number, touched, claims, endedAt FROM records WHERE id = ?'
      const record = this.#database.get<RecordRow>(sql, id)
      if (!record) throw new UserError('undo:dataMissing')
      return record
    })
    const steps = records.flatMap((record) => this.#stepsOf(record, paths))
    return {
      steps: steps.sort((one, other) => one.number - other.number),
      touched: records.flatMap(touchedIn),
    }
  }

  /** What the records after this one did to files that have no copy. */
  uncopiedAfter(number: number): History {
    const records = this.#database.all<RecordRow>(
      `SELECT number, touched, claims, endedAt FROM records WHERE number > ?`,
      number,
    )
    const sql = `SELECT DISTINCT path FROM steps WHERE record > ? AND instr(before, '"skipped":')`
    const paths = this.#database.all<StepRow>(sql, number).map(({ path }) => path)
    return {
      steps: paths.length > 0 ? records.flatMap((record) => this.#stepsOf(record, paths)) : [],
      touched: records.flatMap(touchedIn),
    }
  }

  /** The versions that some record can bring back only through their link. */
  heldVersions(): Set<string> {
    const sql = `SELECT before ->> 'content' AS version FROM steps WHERE instr(before, '"isHeld":')`
    return new Set(this.#database.all<{ version: string }>(sql).map(({ version }) => version))
  }

  /**
   * Earlier versions of a block or more, oldest first. Those that the folder holds are left out, and
   * so is what each file held before the records from `keepFrom` on.
   */
  bulkyVersions(keepFrom: number): { hash: string; path: string }[] {
    return this.#database.all(
      `SELECT hash, path, min(number) AS first FROM (
        SELECT before ->> 'content' AS hash, path, number FROM steps UNION ALL
        SELECT after ->> 'content', path, number + 0.5 FROM steps
      ) JOIN blobs USING (hash)
      WHERE size >= ?1 AND hash NOT IN (
        SELECT state ->> 'content' FROM entries UNION ALL
        SELECT ifnull(before ->> 'content', '') FROM steps
        WHERE number IN (SELECT min(number) FROM steps WHERE record >= ?2 GROUP BY path)
      ) GROUP BY hash ORDER BY first`,
      BLOCK_BYTES,
      Math.min(keepFrom, Number.MAX_SAFE_INTEGER),
    )
  }

  /** The steps stay, and say from now on that there was no room for these contents. */
  giveUp(hashes: string[]): void {
    for (const side of ['before', 'after']) {
      const sql = `UPDATE steps SET ${side} = json_set(${side}, '$.skipped', 'quota')
        WHERE ${side} ->> 'content' IN (SELECT value FROM json_each(?))`
      this.#database.write(sql, JSON.stringify(hashes))
    }
  }

  share(fromConversationId: string, toConversationId: string): void {
    const sql = `UPDATE records SET owners = json_insert(owners, '$[#]', ?2) WHERE ${OWNED_BY}`
    this.#database.write(sql, fromConversationId, toConversationId)
  }

  /** Drops the records that no other conversation shares. False if it had none. */
  forget(conversationId: string): boolean {
    const others = 'SELECT json_group_array(value) FROM json_each(owners) WHERE value != ?1'
    const sql = `UPDATE records SET owners = (${others}) WHERE ${OWNED_BY}`
    if (this.#database.write(sql, conversationId).changes === 0) return false
    const orphans = this.#database.all<RecordRow>(`SELECT number FROM records WHERE owners = '[]'`)
    for (const orphan of orphans) this.discard(orphan)
    return true
  }

  /** Drops the oldest quarter of the records before `number`. False if there are none. */
  dropOldest(number: number): boolean {
    const sql = `SELECT number FROM records WHERE number < ? AND status != 'open' ORDER BY number`
    const old = this.#database.all<RecordRow>(sql, number)
    for (const record of old.slice(0, Math.ceil(old.length / 4))) this.discard(record)
    return old.length > 0
  }

  #stepsOf(record: RecordRow, paths?: string[]): (RecordedStep & { number: number })[] {
    const sql = `SELECT * FROM steps WHERE record = ?1
      AND (?2 IS NULL OR path IN (SELECT value FROM json_each(?2)))`
    return this.#database
      .all<StepRow>(sql, record.number, paths ? JSON.stringify(paths) : null)
      .map(({ number, path, before, after, doubt }) => ({
        number,
        path,
        before: JSON.parse(before),
        after: JSON.parse(after),
        during: DOUBTS[doubt] ?? (record.claims === null ? 'command' : 'file-tool'),
        record: record.number,
        endedAt: record.endedAt,
      }))
  }
}
