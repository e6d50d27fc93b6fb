import { type Effort, effort as efforts, type Origin } from '../../shared/models.ts'
import type { KnownFacts } from './catalog.ts'
import type { Endpoint } from './endpoint.ts'

/** Each change that we can make to a request, and the error message that calls for it. */
const WORKAROUNDS = {
  'mark-last-block': /cache_control/,
  'no-reasoning-back': /\breasoning(_content)?\b[^_.].*(is unsupported|not permitted)/i,
  'always-reasoning':
    /reasoning_content.*(passed back|missing|required)|missing.*reasoning_content/i,
  'effort-none': /tools.*reasoning_effort|reasoning_effort.*tools/i,
  'no-effort': /effort|output_config/i,
  'no-thinking': /adaptive|enable_thinking|reasoning\.summary|thinking.*(support|permit)/i,
  'no-reasoning': /encrypted content is not supported/i,
  'no-cache-key': /prompt_cache_key/,
  'no-eager-input': /eager_input_streaming/,
  'stand-in-signature': /missing a .?thought_signature/i,
  'alternate-roles': /roles must alternate|unexpected role .user. after role/i,
  'short-ids': /tool call id.*length (of )?9/i,
  'no-usage': /stream_options/,
  'max-completion-tokens': /use .?max_completion_tokens/i,
  'small-output': /max_(completion_|output_)?tokens/,
}
export type Workaround = keyof typeof WORKAROUNDS

export const workaroundsFor = (message: string): Workaround[] =>
  (Object.keys(WORKAROUNDS) as Workaround[]).filter((name) => WORKAROUNDS[name].test(message))

/** A model at an endpoint: all that decides how a request is written. */
export interface Target {
  providerId: string
  endpoint: Endpoint
  facts: KnownFacts
  effort?: Effort
  workarounds: ReadonlySet<Workaround>
}

const DEFAULT_OUTPUT = 32_000
const MAX_OUTPUT = 64_000

export const isClaude = ({ facts }: Target): boolean => /claude/i.test(facts.id)

export const isMistral = ({ endpoint, facts }: Target): boolean =>
  endpoint.preset.id === 'mistral' || /(mi[sx]|(dev|magi|mini|code)s)tral/i.test(facts.id)

/** How many tools a request may have. OpenAI, DeepSeek and Groq all stop at this number. */
export const toolLimit = ({ endpoint }: Target): number =>
  endpoint.dialect === 'chat' ? 128 : Infinity

const familyOf = (model: string) => /^[a-z]*/.exec(model.toLowerCase())?.[0]

/** A gateway serves many makers' models, and none can read another's reasoning. */
export const isOwnReply = (origin: Origin, { providerId, endpoint, facts }: Target): boolean =>
  origin.providerId === providerId &&
  origin.dialect === endpoint.dialect &&
  familyOf(origin.model) === familyOf(facts.id)

/** The chosen effort. If this model lacks it, the next higher one, or else its highest. */
export function effortOf({ effort, facts, workarounds }: Target): Effort | undefined {
  if (!effort || workarounds.has('no-effort')) return undefined
  const offered = facts.efforts ?? efforts.options
  const atLeast = efforts.options.slice(efforts.options.indexOf(effort))
  return atLeast.find((level) => offered.includes(level)) ?? offered.at(-1)
}

/** Many servers count the output limit against the context, so it takes a quarter at most. */
export function outputLimit({ facts }: Target): number {
  const share = Math.ceil((facts.contextWindow ?? Infinity) / 4)
  return Math.min(facts.maxOutput ?? DEFAULT_OUTPUT, MAX_OUTPUT, share)
}
