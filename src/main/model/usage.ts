import type { Usage } from '../../shared/models.ts'
import { costOf, type KnownFacts, promptTokens } from './catalog.ts'
import type { Draft } from './draft.ts'

/** What a reply cost, with the attempts that failed before its last. */
export function usageOf(attempts: readonly Draft[], facts: KnownFacts): Usage | undefined {
  const counted = attempts.flatMap(({ tokens, charged }) =>
    tokens ? { ...tokens, cost: charged ?? costOf(tokens, facts) } : [],
  )
  const last = attempts.at(-1)?.tokens
  if (counted.length === 0 || (counted.length === 1 && last)) return counted[0]
  const total = (name: keyof (typeof counted)[number]) =>
    counted.reduce((sum, usage) => sum + (usage[name] ?? 0), 0)
  return {
    input: total('input'),
    cacheRead: total('cacheRead'),
    cacheWrite: total('cacheWrite'),
    output: total('output'),
    cost: counted.every(({ cost }) => cost === null) ? null : total('cost'),
    context: last ? promptTokens(last) : 0,
  }
}

/** How much of the context the request takes. Zero if the provider did not say. */
export const contextTokens = (usage: Usage): number => usage.context ?? promptTokens(usage)

interface Charges {
  cost?: unknown
  is_byok?: boolean
  cost_details?: { upstream_inference_cost?: number | null } | null
  cost_in_usd_ticks?: number
}
export type WithCharges<Counts> = Counts & Charges

const TICKS_PER_DOLLAR = 1e10

/** In dollars, from providers that say what they charge: OpenRouter and xAI. */
export function chargedIn(usage: Charges): number | undefined {
  if (usage.cost_in_usd_ticks) return usage.cost_in_usd_ticks / TICKS_PER_DOLLAR
  if (typeof usage.cost !== 'number') return undefined
  // With the person's own key behind OpenRouter, `cost` is only OpenRouter's fee.
  return usage.cost + ((usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0)
}
