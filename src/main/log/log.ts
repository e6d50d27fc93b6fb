import { type ConversationEvent, type Entry, LOG_VERSION } from '../../shared/log.ts'
import { LogWriter, readLog } from './log-file.ts'

/** The path from the first entry to the last. Where a parent is lost, the entry before it serves. */
export function branchOf(entries: readonly Entry[]): Entry[] {
  const branch: Entry[] = []
  let wanted = Infinity
  for (const entry of entries.toReversed()) {
    if (entry.seq > wanted) continue
    branch.push(entry)
    if (entry.parent === null) break
    wanted = entry.parent
  }
  return branch.reverse()
}

/** A conversation's append-only record. Everything else about it is a view of this. */
export class ConversationLog {
  /** Every entry, those of abandoned branches too. */
  readonly entries: Entry[]
  readonly damagedLines: number
  readonly #writer: LogWriter
  readonly #onEntry: (entry: Entry) => void
  #branch: Entry[]

  constructor(path: string, onEntry: (entry: Entry) => void) {
    const { entries, damagedLines } = readLog(path)
    this.entries = entries
    this.damagedLines = damagedLines
    this.#branch = branchOf(entries)
    this.#writer = new LogWriter(path)
    this.#onEntry = onEntry
  }

  get branch(): readonly Entry[] {
    return this.#branch
  }

  /** Records what has already happened. If the disk refuses it, it is kept for the next write. */
  append(event: ConversationEvent): Entry {
    const entry = this.#stamp(event)
    this.#writer.add(entry)
    try {
      this.#writer.flush()
    } catch {
      // `flush` and `commit` report this before anything more is done.
    }
    return this.#add(entry)
  }

  /** Records what is about to happen, or throws so that it does not. */
  commit(event: ConversationEvent): Entry {
    const entry = this.#stamp(event)
    this.#writer.commit(entry)
    return this.#add(entry)
  }

  /** Throws unless every entry is written. */
  flush(): void {
    this.#writer.flush()
  }

  /** Starts a branch without the entry `seq` and all after it, and returns those. */
  rewindBefore(seq: number): Entry[] {
    const kept = this.#branch.filter((entry) => entry.seq < seq)
    const dropped = this.#branch.slice(kept.length)
    const entry = { ...this.#stamp({ type: 'rewind' }), parent: kept.at(-1)?.seq ?? null }
    this.#writer.commit(entry)
    this.#branch = kept
    this.#add(entry)
    return dropped
  }

  close(): void {
    this.#writer.close()
  }

  #stamp(event: ConversationEvent): Entry {
    const seq = (this.entries.at(-1)?.seq ?? 0) + 1
    const parent = this.#branch.at(-1)?.seq ?? null
    return { v: LOG_VERSION, seq, parent, at: Date.now(), ...event }
  }

  #add(entry: Entry): Entry {
    this.entries.push(entry)
    this.#branch.push(entry)
    this.#onEntry(entry)
    return entry
  }
}
