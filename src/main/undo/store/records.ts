import { randomUUID } from 'node:crypto'
import type { PlannedFile, Uncovered } from '../../../shared/changes.ts'
import { UserError } from '../../../shared/phrase.ts'
import type { Step } from '../state.ts'
import type { Database } from './database.ts'

/** What one call, sweep or undo changed is a record of steps. */
export interface OpenRecord {
  number: number
  id: string
  conversationId: string
  /** The paths that it alone writes. Left out for a command, which may write any. */
  claims?: Set<string>
  /** The uncovered folders in which something happened meanwhile. */
  touched: Map<string, Uncovered['reason']>
}

export interface RecordedStep extends Step {
  during: PlannedFile['during']
}

export interface History {
  /** In the order in which they happened. */
  steps: RecordedStep[]
  touched: Uncovered[]
}

interface RecordRow {
  number: number
  id: string
  owners: string
  claims: string | null
  status: 'open' | 'closed' | 'interrupted'
  touched: string
}

interface StepRow {
  number: number
  path: string
  before: string
  after: string
  shared: number
}

const OWNED_BY = 'EXISTS (SELECT 1 FROM json_each(owners) WHERE value = ?1)'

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
    const id = randomUUID()
    const { lastInsertRowid: number } = this.#database.write(
      `INSERT INTO records (id, call, owners, claims, status) VALUES (?, ?, ?, ?, 'open')`,
      id,
      callId,
      JSON.stringify([conversationId]),
      claims ? JSON.stringify(claims) : null,
    )
    return { number, id, conversationId, claims: claims && new Set(claims), touched: new Map() }
  }

  /** What a crash left open. */
  leftOpen(): OpenRecord[] {
    return this.#database
      .all<RecordRow>(`SELECT * FROM records WHERE status = 'open'`)
      .map(({ number, id, owners, claims }) => ({
        number,
        id,
        conversationId: JSON.parse(owners)[0],
        claims: claims === null ? undefined : new Set<string>(JSON.parse(claims)),
        touched: new Map(),
      }))
  }

  add(record: OpenRecord, { path, before, after }: Step, isShared: boolean): void {
    this.#database.write(
      'INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)',
      record.number,
      ++this.#lastStep,
      path,
      JSON.stringify(before),
      JSON.stringify(after),
      Number(isShared),
    )
  }

  close({ number, touched }: OpenRecord, status: RecordRow['status']): void {
    const uncovered = JSON.stringify(Array.from(touched, ([path, reason]) => ({ path, reason })))
    const sql = 'UPDATE records SET status = ?, touched = ? WHERE number = ?'
    this.#database.write(sql, status, uncovered, number)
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
      const sql = 'SELECT number, status, touched, claims FROM records WHERE id = ?'
      const record = this.#database.get<RecordRow>(sql, id)
      if (!record) throw new UserError('undo:dataMissing')
      return record
    })
    const steps = records.flatMap((record) => this.#stepsOf(record, paths))
    return {
      steps: steps.sort((one, other) => one.number - other.number),
      touched: records.flatMap(({ touched }): Uncovered[] => JSON.parse(touched)),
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
    // After a crash, the person may have written before the app was back.
    const isCertain = record.claims !== null && record.status === 'closed'
    return this.#database
      .all<StepRow>(sql, record.number, paths ? JSON.stringify(paths) : null)
      .map(({ number, path, before, after, shared }) => ({
        number,
        path,
        before: JSON.parse(before),
        after: JSON.parse(after),
        during: isCertain ? 'file-tool' : shared ? 'several-commands' : 'command',
      }))
  }
}
