import type { Decider } from './approvals.ts'
import type { ChangeSummary } from './changes.ts'
import type { Check } from './checks.ts'
import type { Effect, Mode } from './effects.ts'
import type { Block, Effort, ImageType, ModelChoice, Origin, ToolSpec, Usage } from './models.ts'
import type { Phrase } from './phrase.ts'
import type { EditAction } from './review.ts'
import type { RuleMatch, SecretAnswer } from './rules.ts'

export const LOG_VERSION = 2

/** An image that lies beside the log, named by its hash. */
export interface StoredImage {
  hash: string
  mediaType: ImageType
}

export interface PersonMessage {
  id: string
  text: string
  images?: StoredImage[]
  /** Text files that came with the message. */
  files?: { name: string; text: string }[]
}

/** `withheld` means that the call ran, and its result was kept from the model for a secret. */
export type Outcome = 'done' | 'failed' | 'denied' | 'refused' | 'interrupted' | 'withheld'

/** What a tool adds to its card. The model does not see it. */
export interface ResultDetails {
  exitCode?: number
  checks?: Check[]
  /** The conversation of the sub-agent that did the work. */
  childId?: string
  /** The hosts that the sub-agent was allowed to reach. */
  hosts?: string[]
}

export type ConversationEvent =
  /** The fixed head of every request from here on. Earlier thinking is no longer sent. */
  | { type: 'context'; system: string; tools: (ToolSpec & { source?: string })[] }
  | { type: 'settings'; mode?: Mode; model?: ModelChoice }
  /** Sent while the agent worked. It joins the history as a `user` event with the same id. */
  | ({ type: 'queued' } & PersonMessage)
  | { type: 'withdrawn'; id: string }
  | ({ type: 'user' } & PersonMessage)
  /** `isPartial` marks a reply that Stop or an error ended. */
  | {
      type: 'assistant'
      blocks: Block[]
      origin: Origin
      effort?: Effort
      usage?: Usage
      isPartial?: boolean
    }
  /** A reply that Retry took back. The person can still read it; the model does not see it. */
  | { type: 'replaced'; blocks: Block[]; origin: Origin; isPartial?: boolean }
  | {
      type: 'decision'
      callId: string
      effects: Effect[]
      isAllowed: boolean
      by: Decider
      rules?: RuleMatch[]
      reason?: string
    }
  | {
      type: 'result'
      callId: string
      outcome: Outcome
      text: string
      images?: StoredImage[]
      changes?: ChangeSummary[]
      details?: ResultDetails
      /** What a sub-agent spent. */
      usage?: Usage
      /** Only in the window's copy: the length of the whole text, of which it has a part. */
      fullLength?: number
    }
  /** The message `id` held a secret, so the model gets this text in its place, or with null nothing. */
  | { type: 'screened'; id: string; text: string | null }
  /** What the person answered about secrets in the text from `source`, a tool or a file. */
  | { type: 'secret'; source: string; labels: string[]; answer: SecretAnswer }
  /** Told to the model with the next request. A `message` note has a message's files and skill. */
  | {
      type: 'note'
      text: string
      about: 'mode' | 'folders' | 'process' | 'cut-off' | 'message' | 'rewind'
    }
  | { type: 'instructions'; path: string; text: string }
  /** Shown to the person only. */
  | {
      type: 'notice'
      level: 'info' | 'warning' | 'error'
      words: Phrase
      canRetry?: boolean
      /** The `/compact` that failed, which is then what Retry repeats. */
      compaction?: { focus?: string }
    }
  /** From here on the model sees `summary`, and what the app `carried` over, in place of all before. */
  | { type: 'compaction'; summary: string; carried?: string; usage?: Usage }
  /** From here on the model no longer sees these calls' results. */
  | { type: 'pruned'; callIds: string[] }
  /** The cost of requests that gave nothing to keep. */
  | { type: 'spent'; usage: Usage }
  /** `undone` holds the ids of the changes taken back; `changes` is what the undo itself changed. */
  | {
      type: 'undo'
      undone: string[]
      changes: ChangeSummary
      conflicts: string[]
      /** What the model is told, which is nothing after a rewind. Version 1 lacks it. */
      told?: string
    }
  /** A change that the person made through the app. `told` is what the model hears of it. */
  | {
      type: 'edited'
      action: EditAction
      changes: ChangeSummary
      told: string
      /** For a revert in the review of one turn: that turn's changes. */
      within?: string[]
    }
  /** Changes that only the sweep at the end of a turn found. */
  | { type: 'swept'; changes: ChangeSummary }
  /** The start of a branch: its parent is the last entry that was kept. */
  | { type: 'rewind' }

export type Entry = ConversationEvent & {
  v: number
  seq: number
  parent: number | null
  /** Epoch milliseconds. */
  at: number
}

export type EventOf<Type extends Entry['type']> = Extract<ConversationEvent, { type: Type }>
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>
