import { z } from 'zod'
import type { ConversationSummary } from '../conversation.ts'
import {
  connection,
  type ModelFacts,
  modelFacts,
  providerDraft,
  type ProviderList,
  type TestFailure,
} from '../providers.ts'
import { takes } from './channel.ts'

const providerId = z.string()

export const providersRequests = {
  'providers:list': takes(z.void()).returns<ProviderList>(),
  /** Whether keys can be encrypted here. Asking may make the system unlock its keyring. */
  'providers:has-keyring': takes(z.void()).returns<boolean>(),
  'providers:save': takes(providerDraft).returns(),
  'providers:remove': takes(z.strictObject({ providerId })).returns(),
  'providers:save-model': takes(z.strictObject({ providerId, model: modelFacts })).returns(),
  /** Forgets what the person entered for a model; a built-in one gets its figures back. */
  'providers:reset-model': takes(z.strictObject({ providerId, model: z.string() })).returns(),
  /** Asks the provider which models it has. */
  'providers:models': takes(connection).returns<ModelFacts[]>(),
  /** Has the model call a tool and take its result. Null if all of that works. */
  'providers:test': takes(
    z.strictObject({ connection, model: modelFacts }),
  ).returns<TestFailure | null>(),
  'tour:start': takes(
    z.strictObject({ language: z.enum(['en', 'zh-CN']) }),
  ).returns<ConversationSummary>(),
}

export interface ProvidersEvents {
  'providers:changed': ProviderList
}
