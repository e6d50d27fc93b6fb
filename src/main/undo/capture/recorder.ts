import type { CaptureStatus, ChangeSummary } from '../../../shared/changes.ts'
import { ancestorsOf } from '../../../shared/files.ts'
import { Queue } from '../../files/queue.ts'
import type { State, Step } from '../state.ts'
import type { OpenRecord } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { summarise } from '../summary.ts'
import { statAt } from '../../folder/disk.ts'
import type { Tracker } from './tracker.ts'

/** A file's timestamps come from a clock that lags by up to a tick. */
const CLOCK_SLACK_MS = 20

interface Turn {
  firstRecord: number
  /** When its first command began. */
  commandsSince?: number
  /** Holds what its commands changed without the watcher seeing it. */
  sweep?: OpenRecord
}

/** Gives each change to the call that made it, or to nobody if it is the person's. */
export class Recorder {
  readonly #root: string
  readonly #store: Store
  readonly #tracker: Tracker
  readonly #open = new Map<string, OpenRecord>()
  readonly #turns = new Map<string, Turn>()
  /** Scans take turns, so that when one ends, no earlier change is still being looked at. */
  readonly #scans = new Queue()

  constructor(root: string, store: Store, tracker: Tracker) {
    this.#root = root
    this.#store = store
    this.#tracker = tracker
  }

  /** Makes the first copy. A call that a crash left open gets what changed since it began. */
  start(onProgress: (status: CaptureStatus) => void): Promise<void> {
    const interrupted = this.#store.records.leftOpen()
    for (const record of interrupted) this.#open.set(record.id, record)
    for (const record of interrupted) {
      if (!record.claims) continue
      this.#inspectClaims(record)
      this.#close(record, 'interrupted')
    }
    return this.#scans.run(async () => {
      await this.#tracker.open(this.#attribute, onProgress)
      for (const record of interrupted) if (!record.claims) this.#close(record, 'interrupted')
      this.#store.database.flush()
    })
  }

  beginCommand(conversationId: string, callId: string): Promise<OpenRecord> {
    return this.#scans.run(async () => {
      await this.#catchUp()
      const record = this.#begin(conversationId, callId)
      this.#turnOf(conversationId, record).commandsSince ??= Date.now()
      return record
    })
  }

  /** It needs no scan, so it waits for none. */
  async beginWrite(conversationId: string, callId: string, paths: string[]): Promise<OpenRecord> {
    if (this.#sweepers().length > 0) await this.#tracker.watches.sync()
    for (const path of paths) this.inspect(path)
    const record = this.claim(conversationId, callId, paths)
    this.#turnOf(conversationId, record)
    return record
  }

  /** Opens a record for these paths, which have just been inspected, and for their new folders. */
  claim(conversationId: string, callId: string, paths: string[]): OpenRecord {
    const folders = [...new Set(paths.flatMap(ancestorsOf))]
    const missing = folders.filter((folder) => !this.#store.entries.get(folder))
    return this.#begin(conversationId, callId, [...missing, ...paths])
  }

  async end(id: string, outside: string[]): Promise<ChangeSummary | null> {
    const record = this.#open.get(id)
    if (!record) throw new Error('The capture is no longer open.')
    for (const path of outside) record.touched.set(path, 'outside')
    try {
      if (!record.claims) return await this.#scans.run(() => this.#endCommand(record))
      this.#inspectClaims(record)
      return this.#close(record, 'closed')
    } finally {
      this.#open.delete(id)
    }
  }

  /** The present state of a path, with its content safe in the store. */
  inspect(path: string): State {
    return this.#tracker.inspect(path, (step) => {
      if (this.#isUnderSkipped(step.path)) return
      if (this.#tracker.watches.hasNoticed(step.path)) this.#attribute(step)
      else this.#attributeUnseen(step)
    })
  }

  /** Looks for what the watcher cannot see: a write through mmap, or through another hard link. */
  async endTurn(conversationId: string): Promise<ChangeSummary | null> {
    const turn = this.#turns.get(conversationId)
    try {
      if (turn?.commandsSince) await this.#sweep()
    } finally {
      this.#turns.delete(conversationId)
    }
    return turn?.sweep ? this.#close(turn.sweep, 'closed') : null
  }

  /** The number of the oldest record of a turn that is under way. */
  get oldestInUse(): number {
    return Math.min(...Array.from(this.#turns.values(), ({ firstRecord }) => firstRecord))
  }

  /** Brings the snapshot up to date. */
  refresh(): Promise<void> {
    return this.#scans.run(() => this.#catchUp())
  }

  settled(): Promise<void> {
    return this.#scans.run(() => {})
  }

  async #sweep(): Promise<void> {
    const stale = await this.#tracker.findStale()
    if (stale.length > 0) {
      await this.#scans.run(async () => {
        await this.#catchUp()
        await this.#tracker.update(new Set(stale), this.#attributeUnseen)
      })
    }
  }

  #begin(conversationId: string, callId: string, claims?: string[]): OpenRecord {
    const record = this.#store.records.open(conversationId, callId, claims)
    this.#store.database.commit()
    this.#open.set(record.id, record)
    return record
  }

  async #endCommand(record: OpenRecord): Promise<ChangeSummary | null> {
    await this.#catchUp()
    return this.#close(record, 'closed')
  }

  #close(record: OpenRecord, status: 'closed' | 'interrupted'): ChangeSummary | null {
    const { records } = this.#store
    this.#open.delete(record.id)
    records.close(record, status)
    const summary = summarise(record.id, records.history([record.id]))
    if (!summary) records.discard(record)
    return summary
  }

  #inspectClaims(record: OpenRecord): void {
    for (const path of record.claims ?? []) {
      this.#tracker.inspect(path, (step) => {
        if (record.claims?.has(step.path)) this.#store.records.add(record, step, false)
        else this.#attribute(step)
      })
    }
  }

  async #catchUp(): Promise<void> {
    const touched = await this.#tracker.catchUp(this.#attribute)
    for (const folder of touched) {
      const reason = this.#store.entries.get(folder)?.state.skipped
      if (reason) for (const record of this.#commands()) record.touched.set(folder, reason)
    }
  }

  readonly #attribute = (step: Step): void => {
    const claimant = this.#open.values().find(({ claims }) => claims?.has(step.path))
    const records = claimant ? [claimant] : this.#commands()
    const isShared = records.some((each) => each.conversationId !== records[0]!.conversationId)
    for (const record of records) this.#store.records.add(record, step, isShared)
  }

  /** A change without an event belongs to the turns that had run a command by then. */
  readonly #attributeUnseen = (step: Step): void => {
    const sweepers = this.#sweepers()
    const found = sweepers.length > 0 && statAt(this.#root, step.path)
    const changedAt = typeof found === 'object' ? found.ctimeMs : Date.now()
    const suspects = sweepers.filter(([, turn]) => turn.commandsSince! < changedAt + CLOCK_SLACK_MS)
    const isClaimed = this.#open.values().some(({ claims }) => claims?.has(step.path))
    if (isClaimed || sweepers.length === 0) return this.#attribute(step)
    for (const [conversationId, turn] of suspects) {
      if (!turn.sweep) {
        turn.sweep = this.#store.records.open(conversationId, '')
        // No call waits for it, so a crash must not leave it open.
        this.#store.records.close(turn.sweep, 'closed')
      }
      this.#store.records.add(turn.sweep, step, suspects.length > 1)
    }
  }

  #commands(): OpenRecord[] {
    return [...this.#open.values()].filter(({ claims }) => !claims)
  }

  #sweepers(): [string, Turn][] {
    return [...this.#turns].filter(([, turn]) => turn.commandsSince)
  }

  #turnOf(conversationId: string, record: OpenRecord): Turn {
    const turn = this.#turns.get(conversationId) ?? { firstRecord: record.number }
    this.#turns.set(conversationId, turn)
    return turn
  }

  #isUnderSkipped(path: string): boolean {
    return ancestorsOf(path).some((folder) => this.#store.entries.get(folder)?.state.skipped)
  }
}
