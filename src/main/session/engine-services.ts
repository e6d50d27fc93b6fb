import type { Emit } from '../../shared/api/contract.ts'
import type { Mode } from '../../shared/effects.ts'
import type { Image } from '../../shared/models.ts'
import type { Providers } from '../model/providers.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { Phrase } from '../../shared/phrase.ts'
import type { Conversation } from './conversation.ts'
import type { Browser } from '../turn/agent-browser.ts'
import type { SpendingLimit } from '../turn/spending.ts'
import type { Project } from './project.ts'

export interface EngineOptions {
  dataDir: string
  /** The app's, for the report of the machine's check. */
  version?: string
  providers: Providers
  emit: Emit
  /** For the few words of the app's own that enter a conversation or an export. */
  translate: (words: Phrase) => string
  fitImage: (image: Image) => Promise<Image>
  /** For remote MCP servers. */
  fetch?: typeof fetch
  /** Without one, the agent is offered no browser. */
  browser?: Browser
}

/** What the engine lends to every conversation. */
export interface EngineServices extends EngineOptions {
  rules: RuleStore
  spendingLimit: SpendingLimit
  sandbox: Sandbox
  project(folder: string): Project
  defaultModeOf(folder: string): Mode | undefined
  onActivity(conversation: Conversation, attention?: 'approval' | 'finished'): void
  startChild(parent: Conversation, callId: string, title: string): Conversation
  /** Frees the memory of a sub-agent that has finished. Viewing it reads its log again. */
  unload(child: Conversation): void
  findChild(parent: Conversation, callId: string): Conversation | undefined
}
