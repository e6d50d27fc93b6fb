import { meantCall } from '../../../shared/call-by-name.ts'
import { isUndoable } from '../../../shared/change-ids.ts'
import type { ChangeSummary } from '../../../shared/changes.ts'
import type { Entry, EntryOf } from '../../../shared/log.ts'
import type { ToolCall } from '../../../shared/models.ts'
import { textIn } from '../../../shared/replies.ts'
import { carriedOver, type Facts, factsAfter, NO_FACTS, outdated } from './facts.ts'

export interface CallRow {
  type: 'call'
  seq: number
  call: ToolCall
  decision?: EntryOf<'decision'>
  result?: EntryOf<'result'>
}

/** What can be done with a whole turn. */
export interface TurnEnd {
  type: 'turn-end'
  seq: number
  changeIds: string[]
  /** The text of its last reply. */
  text: string
  /** Whether that reply was written, to its end, in plan mode. */
  isPlan: boolean
  facts: Facts
}

export type Row =
  | EntryOf<
      | 'user'
      | 'assistant'
      | 'notice'
      | 'compaction'
      | 'undo'
      | 'edited'
      | 'swept'
      | 'instructions'
      | 'replaced'
      | 'pruned'
    >
  | CallRow
  | TurnEnd

export interface Layout {
  rows: readonly Row[]
  /** The end of the turn that no later message has closed. */
  openTurn: TurnEnd | undefined
  /** The latest call of the checklist tool that succeeded. */
  checklist: ToolCall | undefined
}

/** Turns log entries into rows. Given the same log with more entries, it reads only those. */
export class RowBuilder {
  #rows: Row[] = []
  #openTurn: Omit<TurnEnd, 'facts'> | undefined
  #facts = NO_FACTS
  #checklist: ToolCall | undefined
  #isPlanning = false
  /** The latest reply made calls, so the turn goes on after their results. */
  #isBetweenSteps = false
  #count = 0
  #last: Entry | undefined
  readonly #callAt = new Map<string, number>()
  readonly #queued = new Set<string>()

  layOut(entries: readonly Entry[]): Layout {
    if (entries[this.#count - 1] !== this.#last) {
      this.#rows = []
      this.#openTurn = this.#checklist = undefined
      this.#isPlanning = this.#isBetweenSteps = false
      this.#facts = NO_FACTS
      this.#count = 0
      this.#queued.clear()
      this.#callAt.clear()
    }
    for (const entry of entries.slice(this.#count)) this.#add(entry)
    this.#count = entries.length
    this.#last = entries.at(-1)
    const openTurn = this.#openTurn && { ...this.#openTurn, facts: this.#facts }
    return { rows: [...this.#rows], openTurn, checklist: this.#checklist }
  }

  #add(entry: Entry): void {
    this.#facts = factsAfter(this.#facts, entry)
    switch (entry.type) {
      case 'user':
        // A message that joined between two steps belongs to the turn that it joined.
        if (!(this.#queued.has(entry.id) && this.#isBetweenSteps)) this.#closeTurn()
        return void this.#rows.push(entry)
      case 'assistant':
        return this.#addReply(entry)
      case 'decision':
        // Later decisions are about the hosts that the call reached for.
        return this.#changeCall(entry.callId, (row) => ({ decision: row.decision ?? entry }))
      case 'result':
        this.#extendTurn(entry.seq, entry.changes)
        return this.#changeCall(entry.callId, ({ call }) => {
          if (call.name === 'checklist' && entry.outcome === 'done') this.#checklist = call
          return { result: entry }
        })
      case 'swept':
        return this.#addSwept(entry)
      case 'edited':
      case 'undo':
        this.#closeTurn()
        this.#outdateEvidence(entry.changes)
        return void this.#rows.push(entry)
      case 'notice':
      case 'compaction':
      case 'replaced':
      case 'pruned':
      case 'instructions':
        return void this.#rows.push(entry)
      case 'queued':
        return void this.#queued.add(entry.id)
      case 'settings':
        if (entry.mode) this.#isPlanning = entry.mode === 'plan'
        return
      case 'context':
      case 'spent':
      case 'secret':
      case 'screened':
      case 'withdrawn':
      case 'note':
      case 'rewind':
        return
    }
  }

  #addReply(entry: EntryOf<'assistant'>): void {
    const { seq, blocks } = entry
    this.#isBetweenSteps = blocks.some(({ type }) => type === 'call')
    this.#extendTurn(seq, [], {
      text: textIn(entry.blocks),
      isPlan: this.#isPlanning && !entry.isPartial,
    })
    if (blocks.some((block) => block.type !== 'call' && block.text.trim())) this.#rows.push(entry)
    for (const call of blocks) {
      if (call.type === 'call')
        this.#callAt.set(call.id, this.#rows.push({ type: 'call', seq, call: meantCall(call) }) - 1)
    }
  }

  /** A background process's changes are logged anew as they grow, and keep their one row. */
  #addSwept(entry: EntryOf<'swept'>): void {
    const { changes } = entry
    const index = this.#rows.findLastIndex(
      (row) => row.type === 'swept' && row.changes.id === changes.id,
    )
    if (index >= 0) this.#rows[index] = { ...entry, seq: this.#rows[index]!.seq }
    else {
      this.#extendTurn(entry.seq, [changes])
      this.#rows.push(entry)
    }
  }

  #changeCall(callId: string, change: (row: CallRow) => Partial<CallRow>): void {
    const index = this.#callAt.get(callId) ?? -1
    const row = this.#rows[index]
    if (row?.type === 'call') this.#rows[index] = { ...row, ...change(row) }
  }

  #extendTurn(
    seq: number,
    changes: ChangeSummary[] = [],
    { text, isPlan }: Pick<TurnEnd, 'text' | 'isPlan'> = this.#openTurn ?? {
      text: '',
      isPlan: false,
    },
  ): void {
    const earlier = this.#openTurn?.changeIds ?? []
    const added = changes.filter(isUndoable).map(({ id }) => id)
    this.#openTurn = {
      type: 'turn-end',
      seq,
      text,
      isPlan,
      changeIds: added.length > 0 ? [...earlier, ...added] : earlier,
    }
  }

  #closeTurn(): void {
    if (!this.#openTurn) return
    this.#rows.push({ ...this.#openTurn, facts: this.#facts })
    this.#openTurn = undefined
    this.#facts = carriedOver(this.#facts)
  }

  /** What the person changes after a turn outdates that turn's checks too. */
  #outdateEvidence(changes: ChangeSummary): void {
    const after = (facts: Facts) => ({ ...facts, evidence: outdated(facts.evidence, [changes]) })
    this.#facts = after(this.#facts)
    const index = this.#rows.findLastIndex(({ type }) => type === 'turn-end')
    const row = this.#rows[index]
    if (row?.type === 'turn-end') this.#rows[index] = { ...row, facts: after(row.facts) }
  }
}

/** The index of the first row that shows an entry, or -1. */
export const rowOfEntry = (rows: readonly Row[], seq: number): number =>
  rows.findIndex((row) => row.seq === seq || (row.type === 'call' && row.result?.seq === seq))
