import type { Usage } from '../../shared/models.ts'
import type { PresetId } from '../../shared/presets.ts'
import type { ModelFacts, Price } from '../../shared/providers.ts'
import generated from './catalog.json' with { type: 'json' }

export interface KnownFacts extends ModelFacts {
  /** The prices of requests whose input is above that many tokens, in rising order. */
  longPrices?: (Price & { above: number })[]
}

const MILLION = 1_000_000

/** scripts/catalog.mjs writes all but Ark's, which its source lacks. */
const CATALOG: Partial<Record<PresetId, KnownFacts[]>> = {
  ...(generated.models as Record<string, KnownFacts[]>),
  ark: [
    { id: 'doubao-seed-2-1-pro-260628', contextWindow: 262_144 },
    {
      id: 'doubao-seed-2-0-code-preview-260215',
      contextWindow: 262_144,
      price: { input: 0.47, output: 2 },
    },
  ],
}

/** Relays' guides put a model's context size after its name, as in `deepseek-v4-pro[1m]`. */
const SIZE_SUFFIX = /\[(\d+)([km])\]$/i

/** The name that the provider knows. */
export const wireName = (id: string): string => id.replace(SIZE_SUFFIX, '')

/** A dated snapshot, such as `claude-haiku-4-5-20251001`, counts as its model. */
export function builtInFacts(id: string, presetId: PresetId): KnownFacts {
  const name = wireName(id).toLowerCase()
  const names = [name, name.replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, '')]
  // Groq's figures are for its own hosting of open models, and hold nowhere else.
  const { groq: _, ...makers } = CATALOG
  const models = [CATALOG[presetId] ?? [], ...Object.values(makers)].flat()
  const facts = names.map((one) => models.find((model) => model.id.toLowerCase() === one))
  const [, size, unit = ''] = SIZE_SUFFIX.exec(id) ?? []
  const contextWindow = Number(size) * (/m/i.test(unit) ? MILLION : 1000)
  return { ...facts.find(Boolean), id, ...(contextWindow > 0 && { contextWindow }) }
}

export type Tokens = Pick<Usage, 'input' | 'cacheRead' | 'cacheWrite' | 'output'>

export const promptTokens = ({ input, cacheRead, cacheWrite }: Tokens): number =>
  input + cacheRead + cacheWrite

export function costOf(tokens: Tokens, { price, longPrices }: KnownFacts): number | null {
  const { input, cacheRead, cacheWrite, output } = tokens
  const rate = longPrices?.findLast(({ above }) => promptTokens(tokens) > above) ?? price
  if (!rate) return null
  const cached =
    cacheRead * (rate.cacheRead ?? rate.input) + cacheWrite * (rate.cacheWrite ?? rate.input)
  return (input * rate.input + cached + output * rate.output) / MILLION
}
