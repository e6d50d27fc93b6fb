import type { Approval, Decider } from './approvals.ts'
import type { Effect, Mode } from './effects.ts'
import type { Entry, Outcome, PersonMessage } from './log.ts'
import type { ModelChoice, Retry, Usage } from './models.ts'
import type { RuleMatch } from './rules.ts'

export type Activity = 'idle' | 'working' | 'compacting' | 'waiting'

export interface ConversationSummary {
  id: string
  folder: string
  /** Empty until the first message. */
  title: string
  updatedAt: number
  activity: Activity
  /** The folder whose git worktree this conversation works in. */
  worktreeOf?: string
}

export interface BackgroundProcess {
  id: string
  command: string
  isRunning: boolean
  exitCode?: number
  /** Addresses at which the person's browser reaches its servers. */
  urls: string[]
}

/** What the agent asks the person. Unlike an approval, its answer grants nothing. */
export interface AgentQuestion {
  id: string
  text: string
  choices: string[]
}

export interface ConversationStatus {
  activity: Activity
  mode: Mode
  model: ModelChoice | null
  /** The sum over the conversation, sub-agents included. */
  usage: Usage
  context: { tokens: number; window: number | null }
  takesImages: boolean
  retry: Retry | null
  queued: PersonMessage[]
  /** Oldest first. */
  approvals: Approval[]
  question?: AgentQuestion
  /** The calls that run now, each with the sub-agent's conversation if it has one. */
  running: { callId: string; childId?: string }[]
  processes: BackgroundProcess[]
}

/** The reply that is streaming in, until it becomes an `assistant` entry. */
export interface LiveReply {
  thinking: string
  text: string
  /** The names of the tools whose arguments have begun to arrive. */
  calls: string[]
}

export interface ConversationSnapshot {
  /** The last update that this includes. Later ones may overtake the snapshot on their way. */
  revision: number
  summary: ConversationSummary
  status: ConversationStatus
  /** The current branch. */
  entries: Entry[]
  reply: LiveReply | null
  /** The end of each running call's output, by call id. */
  output: Record<string, string>
  draft: string
}

/** What changed since the snapshot or the last update. Apply the fields in this order. */
export interface ConversationUpdate {
  conversationId: string
  revision: number
  /** Drop the entries whose `seq` is greater. Null drops all. */
  keepThrough?: number | null
  entries?: Entry[]
  /** The live reply is over, or was discarded for a retry. */
  clearReply?: true
  /** To add to the live reply. */
  reply?: LiveReply
  /** Replaces the shown output of these calls. */
  output?: Record<string, string>
  status?: ConversationStatus
}

export interface LedgerRow {
  conversationId: string
  conversationTitle: string
  at: number
  tool: string
  effects: Effect[]
  /** Null for a call that failed before anything was decided. */
  decision: { isAllowed: boolean; by: Decider; rules?: RuleMatch[]; reason?: string } | null
  outcome: Outcome | null
}

export interface SearchHit {
  conversation: ConversationSummary
  seq: number
  excerpt: string
}
