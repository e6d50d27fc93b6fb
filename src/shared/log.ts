import type { Decider } from './approvals.ts'
import type { ChangeSummary } from './changes.ts'
import type { Effect, Mode } from './effects.ts'
import type { Block, ImageType, ModelChoice, Origin, ToolSpec, Usage } from './models.ts'
import type { Phrase } from './phrase.ts'
import type { RuleMatch, SecretAnswer } from './rules.ts'

export const LOG_VERSION = 1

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

export type Outcome = 'done' | 'failed' | 'denied' | 'refused' | 'interrupted'

/** What a tool adds to its card. The model does not see it. */
export interface ResultDetails {
  exitCode?: number
  /** The conversation of the sub-agent that did the work. */
  childId?: string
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
  | { type: 'assistant'; blocks: Block[]; origin: Origin; usage?: Usage; isPartial?: boolean }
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
      /** Only in the window's copy: the length of the whole text, of which it has the start. */
      fullLength?: number
    }
  /** What the person answered about secrets in the text from `source`, a tool or a file. */
  | { type: 'secret'; source: string; labels: string[]; answer: SecretAnswer }
  /** Told to the model with the next request. A `message` note has a message's files and skill. */
  | { type: 'note'; text: string; about: 'mode' | 'cut-off' | 'message' }
  | { type: 'instructions'; path: string; text: string }
  /** Shown to the person only. */
  | { type: 'notice'; level: 'info' | 'warning' | 'error'; words: Phrase; canRetry?: boolean }
  /** From here on the model sees `summary` in place of all that came before. */
  | { type: 'compaction'; summary: string; usage?: Usage }
  /** `undone` holds the ids of the changes taken back; `changes` is what the undo itself changed. */
  | { type: 'undo'; undone: string[]; changes: ChangeSummary; conflicts: string[] }
  /** Changes that only the sweep at the end of a turn found. */
  | { type: 'swept'; changes: ChangeSummary }
  /** The start of a branch: its parent is the last entry that was kept. */
  | { type: 'rewind' }

export type Entry = ConversationEvent & {
  v: typeof LOG_VERSION
  seq: number
  parent: number | null
  /** Epoch milliseconds. */
  at: number
}

export type EventOf<Type extends Entry['type']> = Extract<ConversationEvent, { type: Type }>
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>
