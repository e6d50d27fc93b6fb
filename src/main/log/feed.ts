import type {
  ConversationSnapshot,
  ConversationStatus,
  ConversationUpdate,
  LiveReply,
} from '../../shared/conversation.ts'
import type { Entry } from '../../shared/log.ts'
import type { Retry } from '../../shared/models.ts'
import { extendReply } from '../../shared/replies.ts'

/** Long enough for the next request to leave before the window starts to paint. */
const HEAD_START_MS = 16
/**
 * The least time between two updates. Text should flow, but nobody reads steps that pass in
 * milliseconds, and drawing each would cost more than taking it.
 */
const PACE_MS = { text: 50, steps: 250 }
/** Any other entry is the person's doing, or news for them. */
const STEP_ENTRIES = new Set<Entry['type']>(['assistant', 'decision', 'result'])
const SHOWN_RESULT_LENGTH = 4000

/** The window's copy of an entry, without the bulk that it does not show. */
function slim(entry: Entry): Entry {
  if (entry.type === 'context') return { ...entry, system: '', tools: [] }
  if (entry.type !== 'result' || entry.text.length <= SHOWN_RESULT_LENGTH) return entry
  const isCommand = entry.details !== undefined && !entry.details.childId
  // A command's verdict is at its end.
  const text = isCommand
    ? `…${entry.text.slice(-SHOWN_RESULT_LENGTH)}`
    : entry.text.slice(0, SHOWN_RESULT_LENGTH)
  return { ...entry, text: text.toWellFormed(), fullLength: entry.text.length }
}

type Update = Omit<ConversationUpdate, 'conversationId'>

/** Tells the window what changes in a conversation, in batches, and keeps what is not in the log. */
export class Feed {
  retry: Retry | null = null
  isCompacting = false
  readonly running = new Map<string, ConversationStatus['running'][number]>()
  readonly #status: () => ConversationStatus
  readonly #send: (update: Update) => void
  readonly #outputs = new Map<string, () => string>()
  #reply: LiveReply | null = null
  #pending: Omit<Update, 'revision'> = {}
  #changedOutputs = new Set<string>()
  #isStatusStale = false
  #isWatched = false
  #revision = 0
  #timer: NodeJS.Timeout | undefined
  #dueAt = 0
  #sentAt = -Infinity

  constructor(status: () => ConversationStatus, send: (update: Update) => void) {
    this.#status = status
    this.#send = send
  }

  snapshot(branch: readonly Entry[]): Omit<ConversationSnapshot, 'summary' | 'draft'> {
    this.flush()
    this.#isWatched = true
    return {
      revision: this.#revision,
      status: this.#status(),
      entries: branch.map(slim),
      reply: this.#reply,
      output: this.#outputOf(this.#outputs.keys()),
    }
  }

  addEntry(entry: Entry): void {
    if (entry.type === 'rewind') {
      this.flush()
      this.#pending.keepThrough = entry.parent
    }
    if (entry.type === 'assistant') this.clearReply()
    if (entry.type === 'result') {
      this.#outputs.delete(entry.callId)
      this.running.delete(entry.callId)
    }
    ;(this.#pending.entries ??= []).push(entry)
    if (STEP_ENTRIES.has(entry.type)) this.statusChanged()
    else this.activityChanged()
  }

  addToReply(more: Partial<LiveReply>): void {
    this.#reply = extendReply(this.#reply, more)
    this.#pending.reply = extendReply(this.#pending.reply, more)
    this.#schedule(more.calls ? PACE_MS.steps : PACE_MS.text)
  }

  clearReply(): void {
    if (!this.#reply) return
    this.#reply = null
    this.#pending.reply = undefined
    this.#pending.clearReply = true
    this.#schedule(PACE_MS.steps)
  }

  showRetry(retry: Retry | null): void {
    this.retry = retry
    this.clearReply()
    this.statusChanged()
  }

  showCompacting(isCompacting: boolean): void {
    this.isCompacting = isCompacting
    this.statusChanged()
  }

  showRunning(callId: string, childId?: string): void {
    this.running.set(callId, { callId, childId })
    this.statusChanged()
  }

  showOutput(callId: string, tail: () => string): void {
    this.#outputs.set(callId, tail)
    this.#changedOutputs.add(callId)
    this.#schedule(PACE_MS.steps)
  }

  statusChanged(): void {
    this.#isStatusStale = true
    this.#schedule(PACE_MS.steps)
  }

  /** For what the person should see at once, such as a turn or a question beginning or ending. */
  activityChanged(): void {
    this.#isStatusStale = true
    this.#schedule(0)
  }

  /** Sends now what is waiting for the batch. */
  flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#sentAt = performance.now()
    if (this.#isWatched) {
      this.#send({
        ...this.#pending,
        revision: ++this.#revision,
        entries: this.#pending.entries?.map(slim),
        output: this.#changedOutputs.size > 0 ? this.#outputOf(this.#changedOutputs) : undefined,
        status: this.#isStatusStale ? this.#status() : undefined,
      })
    }
    this.#pending = {}
    this.#changedOutputs.clear()
    this.#isStatusStale = false
  }

  #outputOf(callIds: Iterable<string>): Record<string, string> {
    const running = [...callIds].filter((id) => this.#outputs.has(id))
    return Object.fromEntries(running.map((id) => [id, this.#outputs.get(id)?.() ?? '']))
  }

  #schedule(pace: number): void {
    const now = performance.now()
    const dueAt = Math.max(now + HEAD_START_MS, this.#sentAt + pace)
    if (this.#timer && this.#dueAt <= dueAt) return
    clearTimeout(this.#timer)
    this.#dueAt = dueAt
    this.#timer = setTimeout(() => this.flush(), dueAt - now)
  }
}
