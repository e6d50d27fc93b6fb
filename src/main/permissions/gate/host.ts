import type { Answer, Approval } from '../../../shared/approvals.ts'
import type { ChangeSummary } from '../../../shared/changes.ts'
import type { Effect } from '../../../shared/effects.ts'
import type { ConversationEvent, StoredImage } from '../../../shared/log.ts'
import type { Image } from '../../../shared/models.ts'
import type { Checkpoints } from '../../checkpoints/checkpoints.ts'
import type { Sandbox } from '../../shell/sandbox.ts'
import type { Tool, ToolContext } from '../../tools/tool.ts'
import type { PolicyContext } from '../policy.ts'
import type { Secrets } from '../secrets.ts'

export type Prompt = Pick<Approval, 'question' | 'cautions' | 'suggestions'>
export type Decision = Extract<ConversationEvent, { type: 'decision' }>
export type Result = Extract<ConversationEvent, { type: 'result' }>

/** A call's result. Undo may still be working out what the call changed. */
export interface Finished {
  result: Result
  captured?: Promise<ChangeSummary | null>
}

/** The person's answer about one call. `replacement` is their own command, or text for the file. */
export type Ruling =
  | { isAllowed: true; replacement?: string }
  | { isAllowed: false; reason?: string }

/** What the gate needs of the conversation that it guards. */
export interface GateHost {
  readonly checkpoints: Checkpoints
  readonly secrets: Secrets
  readonly sandbox: Sandbox
  tools(): readonly Tool[]
  toolContext(): ToolContext
  policy(): PolicyContext
  /** Rejects when `signal` aborts, which takes the question away. */
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer>
  /** Throws if it cannot be saved, and then the call does not run. */
  commit(decision: Decision): void
  record(event: ConversationEvent): void
  /** Whose undo data a call's changes are. */
  captureOwner(callId: string): { conversationId: string; callId: string }
  storeImage(image: Image): StoredImage
  onRunning(callId: string): void
  onRan(effects: Effect[]): void
  showOutput(callId: string, tail: () => string): void
}
