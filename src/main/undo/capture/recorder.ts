import type { CaptureStatus, ChangeSummary, Uncovered } from '../../../shared/changes.ts'
import { ancestorsOf } from '../../../shared/files.ts'
import { Queue } from '../../files/queue.ts'
import type { State, Step } from '../state.ts'
import type { OpenRecord, StepDoubt } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { summarise } from '../summary.ts'
import { statAt } from '../../folder/disk.ts'
import type { Changes } from '../../folder/subscription.ts'
import { addAfterCrash, addToCommands } from './attribution.ts'
import { BackgroundRecord } from './background.ts'
import { Witness } from './witness.ts'
import { Holder } from './holder.ts'
import { touchedBy } from './touched.ts'
import type { Tracker } from './tracker.ts'
import { Turns } from './turns.ts'

/** Gives each change to the call that made it, or to nobody if it is the person's. */
export class Recorder {
  readonly #root: string
  readonly #store: Store
  readonly #tracker: Tracker
  readonly #open = new Map<string, OpenRecord>()
  readonly #turns: Turns
  /** Scans take turns, so that when one ends, no earlier change is still being looked at. */
  readonly #scans = new Queue()
  /** By the agent whose processes run. */
  readonly #background = new Map<string, BackgroundRecord>()
  readonly #witness: Witness
  readonly #holder: Holder
  /** The search for what the person changed, between turns, without the watcher seeing it. */
  #lookAround: Promise<unknown> | undefined
  #isOpen = false
  #holds = 0

  constructor(root: string, store: Store, tracker: Tracker) {
    this.#root = root
    this.#store = store
    this.#tracker = tracker
    this.#witness = new Witness(root, store.database, tracker.watches)
    this.#holder = new Holder(root, store)
    this.#turns = new Turns(root, store.records)
  }

  /** Makes the first copy. A call that a crash left open gets what changed since it began. */
  start(onProgress: (status: CaptureStatus) => void): Promise<void> {
    const interrupted = this.#store.records.leftOpen()
    for (const record of interrupted) this.#open.set(record.id, record)
    for (const record of interrupted) {
      if (!record.claims) continue
      this.#inspectClaims(record, 'after-crash')
      this.#close(record, 'interrupted')
    }
    const commands = interrupted.filter(({ claims }) => !claims)
    for (const { id } of commands) this.#open.delete(id)
    const onStep = (step: Step): void => {
      if (commands.length === 0 || this.#claimantOf(step.path)) this.#attribute(step)
      else addAfterCrash(this.#store.records, commands, step, this.#witness)
    }
    return this.#scans.run(async () => {
      await this.#tracker.open(onStep, onProgress)
      for (const record of commands) this.#close(record, 'interrupted')
      this.#witness.clear()
      this.#store.database.flush()
      this.#isOpen = true
      this.releaseIfIdle()
    })
  }

  /** Runs beside the model's first reply. The turn's first command waits for it. */
  beginTurn(): void {
    if (!this.#isOpen) return
    this.#lookAround ??= this.#sweep()
      .catch(() => this.#tracker.watches.markLost())
      .finally(() => (this.#lookAround = undefined))
  }

  async beginCommand(conversationId: string, callId: string, sent?: Changes): Promise<OpenRecord> {
    const isSynced = this.#receive(sent) && !this.#lookAround
    if (this.#lookAround) await this.#lookAround
    return this.#scans.run(async () => {
      await this.#catchUp(isSynced)
      await this.#holder.holdAll(this.#tracker.pacer())
      const record = this.#begin(conversationId, callId)
      this.#turns.note(record)
      this.#witness.start()
      return record
    })
  }

  /** Notes what the commands under way have changed so far, in case the app dies. */
  async noteChanges(): Promise<void> {
    await this.#witness.note()
    const seen = this.#tracker.watches.pendingTouched
    for (const record of seen.size > 0 ? this.#commands() : []) {
      this.#store.records.noteTouched(record, [
        ...touchedBy(this.#root, this.#store, record, seen).values(),
      ])
    }
  }

  /** What a command could destroy for good, since it has no copy. */
  exposed(sent?: Changes): Promise<Uncovered[]> {
    const isSynced = this.#receive(sent)
    return this.#scans.run(async () => {
      await this.#catchUp(isSynced)
      return [...this.#tracker.largeBuilds, ...(await this.#holder.holdAll(this.#tracker.pacer()))]
    })
  }

  /** Ends an agent's background record and, if it `goesOn`, begins another. */
  cutBackground(agentId: string, conversationId: string, goesOn: boolean) {
    return this.#scans.run(async (): Promise<ChangeSummary | null> => {
      const last = this.#background.get(agentId)
      // A command that starts a process has just caught up, and will again.
      if (last || this.#commands().length === 0) await this.#catchUp()
      if (!goesOn) this.#background.delete(agentId)
      else this.#background.set(agentId, new BackgroundRecord(this.#store.records, conversationId))
      const news = last?.end() ?? null
      this.releaseIfIdle()
      return news
    })
  }

  /** A record that has been undone takes no more steps. */
  sealBackground(ids: string[]): void {
    for (const [agentId, { record }] of this.#background) {
      if (!ids.includes(record.id)) continue
      const next = new BackgroundRecord(this.#store.records, record.conversationId)
      this.#background.set(agentId, next)
    }
  }

  /** A log that merely goes on growing is not read again for this. */
  backgroundNews(agentId: string): Promise<ChangeSummary | null> {
    return this.#scans.run(async () => {
      const { watches } = this.#tracker
      const background = this.#background.get(agentId)
      if (!background || this.#open.size + this.#holds > 0) return null
      await watches.sync()
      const isNew = (path: string) => !background.has(path) || statAt(this.#root, path) === 'absent'
      if (watches.pending?.values().some(isNew) ?? true) await this.#catchUp()
      return background.takeNews()
    })
  }

  get hasBackground(): boolean {
    return this.#background.size > 0
  }

  /** No held file is let go of while `work` runs. */
  async holding<T>(work: () => Promise<T>): Promise<T> {
    this.#holds++
    try {
      return await work()
    } finally {
      this.#holds--
      this.releaseIfIdle()
    }
  }

  releaseIfIdle(): void {
    const isUsed = this.#mayHaveWriters || this.#open.size + this.#holds > 0
    // Until the first scan is over, no step names what a command deleted before a crash.
    if (!isUsed && this.#isOpen) this.#holder.release()
  }

  /** It needs no scan, so it waits for none. */
  async beginWrite(conversationId: string, callId: string, paths: string[]) {
    if (this.#mayHaveWriters) await this.#tracker.watches.sync()
    for (const path of paths) this.inspect(path)
    const record = this.claim(conversationId, callId, paths)
    this.#turns.note(record)
    return record
  }

  /** Opens a record for these paths, which have just been inspected, and for their new folders. */
  claim(conversationId: string, callId: string, paths: string[]): OpenRecord {
    const folders = [...new Set(paths.flatMap(ancestorsOf))]
    const missing = folders.filter((folder) => !this.#store.entries.get(folder))
    return this.#begin(conversationId, callId, [...missing, ...paths])
  }

  async end(id: string, outside: string[], sent?: Changes): Promise<ChangeSummary | null> {
    const isSynced = this.#receive(sent)
    const record = this.#open.get(id)
    if (!record) throw new Error('The capture is no longer open.')
    for (const path of outside) record.touched.set(path, { path, reason: 'outside' })
    try {
      if (!record.claims) {
        return await this.#scans.run(() =>
          this.#catchUp(isSynced).then(() => this.#close(record, 'closed')),
        )
      }
      this.#inspectClaims(record)
      return this.#close(record, 'closed')
    } finally {
      this.#open.delete(id)
      if (!record.claims && this.#commands().length === 0) this.#witness.clear()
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
      this.#turns.end(conversationId)
    }
    return turn?.sweep ? this.#close(turn.sweep, 'closed') : null
  }

  /** The number of the oldest record of a turn that is under way. */
  get oldestInUse(): number {
    return this.#turns.oldestRecord
  }

  /** Brings the snapshot up to date. */
  refresh(): Promise<void> {
    return this.#scans.run(() => this.#catchUp())
  }

  async dispose(): Promise<void> {
    this.#witness.stop()
    await this.#lookAround
    await this.#scans.run(() => this.#witness.stop())
    // A command that is cut short may have deleted a file that no step names yet.
    if (this.#isOpen && this.#open.size === 0) this.#store.releaseHeld(false)
  }

  async #sweep(): Promise<void> {
    const stale = await this.#tracker.findStale()
    if (stale.length === 0) return
    await this.#scans.run(async () => {
      await this.#catchUp()
      await this.#tracker.update(new Set(stale), this.#attributeUnseen)
    })
  }

  #begin(conversationId: string, callId: string, claims?: string[]): OpenRecord {
    const record = this.#store.records.open(conversationId, callId, claims)
    this.#store.database.commit()
    this.#open.set(record.id, record)
    return record
  }

  #close(record: OpenRecord, status: 'closed' | 'interrupted'): ChangeSummary | null {
    const { records } = this.#store
    this.#open.delete(record.id)
    records.close(record, status)
    const summary = summarise(record.id, records.history([record.id]))
    if (!summary) records.discard(record)
    return summary
  }

  #inspectClaims(record: OpenRecord, doubt?: StepDoubt): void {
    for (const path of record.claims ?? []) {
      this.#tracker.inspect(path, (step) => {
        if (record.claims?.has(step.path)) this.#store.records.add(record, step, doubt)
        else this.#attribute(step)
      })
    }
  }

  /** Takes in the changes that came with a call. Says whether no others are to be waited for. */
  #receive(sent: Changes | undefined): boolean {
    if (sent) this.#tracker.watches.receive(sent)
    return sent !== undefined && this.#scans.isEmpty && !this.#tracker.watches.isSyncing
  }

  async #catchUp(isSynced = false): Promise<void> {
    const touched = await this.#tracker.catchUp(this.#attribute, isSynced)
    for (const record of this.#commands())
      record.touched = touchedBy(this.#root, this.#store, record, touched)
  }

  readonly #attribute = (step: Step): void => {
    const { records } = this.#store
    const claimant = this.#claimantOf(step.path)
    if (claimant) return records.add(claimant, step)
    const commands = this.#commands()
    if (commands.length > 0) addToCommands(records, commands, step)
    else for (const each of this.#background.values()) each.add(step)
  }

  #claimantOf(path: string): OpenRecord | undefined {
    return this.#open.values().find(({ claims }) => claims?.has(path))
  }

  readonly #attributeUnseen = (step: Step): void => {
    if (this.#claimantOf(step.path) || !this.#turns.haveRunCommands) this.#attribute(step)
    else this.#turns.addUnseen(step)
  }

  #commands(): OpenRecord[] {
    return [...this.#open.values()].filter(({ claims }) => !claims)
  }

  /** Whether a command of a turn, or a process, may be at work between calls. */
  get #mayHaveWriters(): boolean {
    return this.#turns.haveRunCommands || this.hasBackground
  }

  #isUnderSkipped(path: string): boolean {
    return ancestorsOf(path).some((folder) => this.#store.entries.get(folder)?.state.skipped)
  }
}
