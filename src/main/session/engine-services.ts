import type { Emit } from '../../shared/api/contract.ts'
import type { Image } from '../../shared/models.ts'
import type { Providers } from '../model/providers.ts'
import type { RuleStore } from '../policy/rule-store.ts'
import type { Sandbox } from '../shell/sandbox.ts'
import type { Project } from './project.ts'

export interface EngineOptions {
  dataDir: string
  providers: Providers
  emit: Emit
  fitImage: (image: Image) => Promise<Image>
  /** For remote MCP servers. */
  fetch?: typeof fetch
}

/** What the engine lends to every conversation. */
export interface EngineServices extends EngineOptions {
  rules: RuleStore
  sandbox: Sandbox
  project(folder: string): Project
}
