import type { Effort, Usage } from '../../shared/models.ts'
import type { ModelFacts, Price } from '../../shared/providers.ts'

export interface KnownFacts extends ModelFacts {
  /** The price of a request whose input is above that many tokens. */
  longPrice?: Price & { above: number }
}

const ALL: Effort[] = ['low', 'medium', 'high', 'xhigh', 'max']
const THREE: Effort[] = ['low', 'high', 'max']
const MILLION = 1_000_000

const usd = (input: number, output: number, cacheRead?: number, cacheWrite?: number): Price => ({
  input,
  output,
  cacheRead,
  cacheWrite,
})

const family =
  (contextWindow: number, maxOutput: number, efforts: Effort[]) =>
  (id: string, price?: Price, rest?: Partial<KnownFacts>): KnownFacts => ({
    id,
    contextWindow,
    maxOutput,
    efforts,
    takesImages: true,
    price,
    ...rest,
  })

const claude = family(MILLION, 128_000, ALL)
const olderClaude = family(200_000, 64_000, [])
const gpt = family(272_000, 128_000, ALL)
const deepseek = family(MILLION, 384_000, THREE)
const kimi = family(1_048_576, 1_048_576, THREE)
const kimiK2 = family(262_144, 262_144, [])
const minimax = family(MILLION, 262_144, ALL)
const glm = family(MILLION, 131_072, THREE)
const qwen = family(MILLION, 131_072, ['low', 'medium', 'xhigh'])

/** List prices of January 2027. docs/providers.md gives the sources. */
const CATALOG: KnownFacts[] = [
  claude('claude-opus-5-6', usd(4, 20, 0.2, 5)),
  claude('claude-opus-5-5', usd(4, 20, 0.2, 5)),
  claude('claude-sonnet-5-6', usd(2, 10, 0.1, 2.5)),
  claude('claude-sonnet-5-5', usd(2, 10, 0.1, 2.5)),
  claude('claude-fable-5-2', usd(8, 40, 0.2, 10)),
  claude('claude-haiku-5-5', usd(0.1, 0.5, 0.01, 0.125), {
    longPrice: { above: 100_000, ...usd(0.5, 2.5, 0.05, 0.625) },
  }),
  claude('claude-opus-4-8', usd(5, 25, 0.5, 6.25)),
  claude('claude-sonnet-4-6', usd(3, 15, 0.3, 3.75), { efforts: ['low', 'medium', 'high', 'max'] }),
  olderClaude('claude-opus-4-5', usd(5, 25, 0.5, 6.25)),
  olderClaude('claude-haiku-4-5', usd(1, 5, 0.1, 1.25)),
  gpt('gpt-6.3-astra', usd(8, 40, 0.4, 10)),
  gpt('gpt-6.2-sol', usd(2, 10, 0.1, 2.5)),
  gpt('gpt-6.1-sol', usd(2, 10, 0.1, 2.5)),
  gpt('gpt-6.1-terra', usd(1, 5, 0.05, 1.25)),
  gpt('gpt-6-astra', usd(10, 50, 1, 12.5)),
  gpt('gpt-6-luna', usd(0.1, 0.5, 0.01, 0.125)),
  deepseek('deepseek-flash', usd(0.3, 1.2, 0.006)),
  deepseek('deepseek-v4-pro', usd(1.32, 3.96, 0.044), {
    efforts: ['high', 'max'],
    takesImages: false,
  }),
  kimi('kimi-k3.1-pro', usd(2, 10, 0.2)),
  kimi('kimi-k3', usd(3, 15, 0.3)),
  kimi('k3.1-pro'),
  kimi('kimi-for-coding', undefined, { maxOutput: 32_768 }),
  kimiK2('kimi-k2.7-code', usd(0.95, 4, 0.19)),
  kimiK2('kimi-k2.6', usd(0.95, 4, 0.16)),
  minimax('MiniMax-M4', usd(0.8, 3.1, 0.05)),
  minimax('MiniMax-M3.1-Flash', usd(0.15, 0.6, 0.015), { maxOutput: 524_288 }),
  glm('glm-5.4', usd(1.4, 4.4, 0.26)),
  glm('glm-5.3', usd(1.4, 4.4, 0.26), { takesImages: false }),
  glm('glm-5.3-flash', usd(0.15, 0.5, 0.03)),
  qwen('qwen4-max', undefined, { maxOutput: 262_144, efforts: ['low', 'high', 'xhigh'] }),
  qwen('qwen3.8-max'),
  qwen('qwen3.8-flash'),
  { id: 'doubao-seed-2-0-code-preview-260215', contextWindow: 262_144, price: usd(0.47, 2) },
]

/** A dated snapshot, such as `claude-haiku-4-5-20251001`, counts as its model. */
export function builtInFacts(id: string): KnownFacts {
  const name = id.toLowerCase().replace(/-\d{8}$/, '')
  return { ...CATALOG.find((facts) => facts.id.toLowerCase() === name), id }
}

export type Tokens = Omit<Usage, 'cost'>

export function costOf(tokens: Tokens, { price, longPrice }: KnownFacts): number | null {
  const { input, cacheRead, cacheWrite, output } = tokens
  const rate = longPrice && input + cacheRead + cacheWrite > longPrice.above ? longPrice : price
  if (!rate) return null
  const cached =
    cacheRead * (rate.cacheRead ?? rate.input) + cacheWrite * (rate.cacheWrite ?? rate.input)
  return (input * rate.input + cached + output * rate.output) / MILLION
}
