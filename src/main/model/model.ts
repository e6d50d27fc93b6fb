import type { Block, Image, Origin, Retry, ToolSpec, Usage } from '../../shared/models.ts'
import type { Phrase } from '../../shared/phrase.ts'

/**
 * The history in no provider's dialect. A message never changes once it is made, so its JSON
 * can be kept. Several user messages can follow each other or the tool results.
 */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; blocks: Block[]; origin: Origin }
  | { role: 'tool'; callId: string; text: string; isError: boolean; images?: Image[] }

export interface ModelRequest {
  system: string
  tools: readonly ToolSpec[]
  messages: readonly Message[]
  /** Keeps the tools in the request, and so the cached prefix, but lets none be called. */
  forbidCalls?: boolean
  /** Ids that a new call must not have, beyond those in `messages`: compaction drops some. */
  takenCallIds?: ReadonlySet<string>
}

export interface ReplyObserver {
  onText(text: string): void
  onThinking(text: string): void
  onCall(name: string): void
  /** A wait before another attempt begins, and what arrived so far is void. Null when it ends. */
  onRetry(retry: Retry | null): void
  /** Something about the request that the person should know. */
  onNotice?(words: Phrase): void
}

export type Ending =
  /** Complete. The calls, if there are any, may run. */
  | { stop: 'complete' }
  /** The output limit was reached, or a call's arguments end early. No call may run. */
  | { stop: 'cut-off' }
  /** The provider withheld a call that does not fit its tool. The model must be told `detail`. */
  | { stop: 'bad-call'; detail: string }
  /** To be sent back unchanged, so that the model goes on. */
  | { stop: 'paused' }
  | { stop: 'stopped' }
  /** The request does not fit the model's context, or has too many bytes. */
  | { stop: 'overflow'; problem: Phrase }
  /** The provider rejects the thinking in the history. */
  | { stop: 'stale-thinking'; problem: Phrase }
  /** A refusal, an unknown stop reason, or a failure that retrying did not fix. */
  | { stop: 'failed'; problem: Phrase }

export type Reply = Ending & { blocks: Block[]; usage?: Usage }

export interface Model {
  readonly origin: Origin
  /** A local server's is known once it has had a request. */
  readonly contextWindow: number | null
  readonly takesImages: boolean
  /** Never rejects: Stop and errors come back as the ending, with the blocks that arrived. */
  reply(request: ModelRequest, observer: ReplyObserver, signal: AbortSignal): Promise<Reply>
}
