import { z } from 'zod'
import { type Dialect, dialect, effort, type ModelChoice } from './models.ts'
import type { Phrase } from './phrase.ts'

const dollars = z.number().nonnegative()

/** In US dollars per million tokens. A cache price that is left out is the input's. */
const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
})
export type Price = z.infer<typeof price>

/** What is known of a model. Whatever is left out is unknown. */
export const modelFacts = z.strictObject({
  id: z.string().trim().min(1),
  contextWindow: z.int().positive().optional(),
  maxOutput: z.int().positive().optional(),
  takesImages: z.boolean().optional(),
  efforts: z.array(effort).optional(),
  price: price.optional(),
})
export type ModelFacts = z.infer<typeof modelFacts>

/** Enough to reach a provider. Without a key, that of the saved provider `id` applies. */
export const connection = z.strictObject({
  id: z.string().optional(),
  presetId: z.string(),
  dialect,
  baseUrl: z.string(),
  key: z.string().trim().optional(),
  /** Sent with every request. Null stands for the value that is saved. */
  headers: z.record(z.string(), z.string().trim().nullable()).optional(),
})
export type Connection = z.infer<typeof connection>

export const providerDraft = connection.extend({
  name: z.string().trim().min(1),
  model: modelFacts,
  /** Applies only where there is no keyring. */
  allowsPlainText: z.boolean(),
})
export type ProviderDraft = z.infer<typeof providerDraft>

/** Where a key is. `missing` is one that was kept for an earlier run only. */
export type KeyState = 'sealed' | 'plain' | 'this-run' | 'missing' | 'none' | 'environment'

/** A provider as the window sees it, which is without its key. */
export interface ProviderView {
  id: string
  presetId: string
  name: string
  dialect: Dialect
  baseUrl: string
  keyState: KeyState
  /** Their values are kept like the key. */
  headerNames: string[]
  /** `isOwn` marks what the person added or edited. */
  models: (ModelFacts & { isOwn: boolean })[]
}

/** What "Test connection" proves, in order. */
export const TEST_STEPS = ['reply', 'call', 'result'] as const

export interface TestFailure {
  step: (typeof TEST_STEPS)[number]
  problem: Phrase
}

export interface ProviderList {
  providers: ProviderView[]
  defaultChoice: ModelChoice | null
  /** Why the saved providers cannot be read. */
  problem: Phrase | null
}
