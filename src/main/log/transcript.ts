import type { ConversationEvent, Entry, EntryOf } from '../../shared/log.ts'
import { phrase, UserError } from '../../shared/phrase.ts'
import { callsIn, History } from './history.ts'
import { canRestore, textIn } from '../../shared/replies.ts'
import { CallIds } from './call-ids.ts'
import type { ConversationFiles } from './conversation-files.ts'
import { ConversationLog } from './log.ts'
import { ConversationState } from './conversation-state.ts'

const DAMAGE_NOTICE = 'conversation:damagedLines'

/** A conversation's log, and the views of it that are kept up to date. */
export class Transcript {
  readonly files: ConversationFiles
  readonly log: ConversationLog
  readonly state: ConversationState
  readonly callIds: CallIds
  history: History

  constructor(files: ConversationFiles, onEntry: (entry: Entry) => void) {
    this.files = files
    this.log = new ConversationLog(files.logPath, (entry) => {
      this.state.add(entry)
      if (entry.type === 'rewind') this.history = this.#replay()
      else this.history.add(entry)
      onEntry(entry)
    })
    this.callIds = new CallIds(this.log.entries)
    this.state = new ConversationState(this.log.entries)
    this.history = this.#replay()
  }

  /** Says, once, that some lines could not be read. */
  reportDamage(): void {
    const count = this.log.damagedLines
    const isReported = this.log.entries.some(
      (entry) =>
        entry.type === 'notice' &&
        entry.words.key === DAMAGE_NOTICE &&
        entry.words.params?.count === count,
    )
    if (count === 0 || isReported) return
    this.log.append({ type: 'notice', level: 'warning', words: phrase(DAMAGE_NOTICE, { count }) })
  }

  /** Lets the messages that waited join the history. */
  admitQueued(): void {
    for (const message of this.state.queued) this.log.commit({ type: 'user', ...message })
  }

  withdraw(id: string): void {
    const isWaiting = this.state.queued.some((message) => message.id === id)
    if (!isWaiting) throw new UserError('conversation:alreadySent')
    this.log.commit({ type: 'withdrawn', id })
  }

  personEntry(seq: number): EntryOf<'user'> {
    const entry = this.log.branch.find((candidate) => candidate.seq === seq)
    if (entry?.type !== 'user') throw new UserError('conversation:messageMissing')
    return entry
  }

  /** For a retry: takes back the last reply if it ended the turn, and keeps it for the person. */
  reopenLastStep(): void {
    const last = this.log.branch.findLast(
      ({ type }) => type === 'assistant' || type === 'user' || type === 'compaction',
    )
    if (!last) throw new UserError('conversation:emptyMessage')
    if (last.type === 'assistant' && callsIn(last.blocks).length === 0) {
      const { blocks, origin, isPartial } = last
      for (const entry of this.log.rewindBefore(last.seq)) {
        if (['undo', 'swept', 'edited'].includes(entry.type)) this.log.append(eventOf(entry))
      }
      const text = textIn(blocks)
      const isKept = this.log.branch.some(
        (entry) =>
          entry.type === 'replaced' &&
          textIn(entry.blocks) === text &&
          canRestore(this.log.branch, entry.seq),
      )
      if (text.trim() && !isKept) this.log.append({ type: 'replaced', blocks, origin, isPartial })
    }
  }

  /** Brings back a reply that a retry replaced. The present one is kept in its turn. */
  restoreReply(seq: number): void {
    const entry = this.log.branch.find((candidate) => candidate.seq === seq)
    if (entry?.type !== 'replaced' || !canRestore(this.log.branch, seq)) {
      throw new UserError('thread:replyGone')
    }
    this.reopenLastStep()
    // Its signed thinking belongs to a history that may have changed since.
    const blocks = entry.blocks.filter(({ type }) => type === 'text')
    this.log.append({ type: 'assistant', blocks, origin: entry.origin, isPartial: entry.isPartial })
  }

  /**
   * Cuts the conversation before `seq`. An undo stays for the person to redo. The model hears only
   * `note`, which tells how it all came out.
   */
  rewindBefore(seq: number, note?: string): void {
    for (const entry of this.log.rewindBefore(seq)) {
      if (entry.type === 'undo' || entry.type === 'edited')
        this.log.append(eventOf({ ...entry, told: '' }))
    }
    if (note) this.log.append({ type: 'note', about: 'rewind', text: note })
  }

  #replay(): History {
    return new History(this.log.branch, (image) => this.files.loadImage(image))
  }
}

function eventOf({
  v: _v,
  seq: _seq,
  parent: _parent,
  at: _at,
  ...event
}: Entry): ConversationEvent {
  return event
}
