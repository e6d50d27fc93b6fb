import type { ConversationEvent } from '../../shared/log.ts'
import type { Block, ToolCall } from '../../shared/models.ts'
import type { Model, ModelRequest, ReplyObserver } from '../model/model.ts'
import type { History } from './history.ts'

/** All that the loop knows of the conversation that it works for. */
export interface Agent {
  readonly history: History
  readonly observer: ReplyObserver
  /** Asked at each step, since the person may change it at any time. */
  model(): Model
  record(event: ConversationEvent): void
  /** The same blocks, with call ids that the conversation has never had. */
  claimCallIds(blocks: readonly Block[]): Block[]
  /** Lets waiting messages and notes join the history. Throws if the log cannot be saved. */
  beginStep(signal: AbortSignal): Promise<void>
  hasWaitingMessages(): boolean
  /** Records exactly one result for each call, in their order, even after Stop. */
  runCalls(calls: ToolCall[], signal: AbortSignal): Promise<{ text: string }[]>
  /** The last of them may reach the log only after the next request has left. */
  resultsLogged(): Promise<void> | undefined
  showCompacting(isCompacting: boolean): void
}

export function requestFrom({ context, messages }: History): ModelRequest {
  if (!context) throw new Error('A request needs a context entry before it.')
  return { system: context.system, tools: context.tools, messages }
}
