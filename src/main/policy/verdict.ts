import type { Approval } from '../../shared/approvals.ts'
import type { Mode } from '../../shared/effects.ts'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { patternOf } from '../../shared/rule-text.ts'
import type { RuleDraft, RuleMatch } from '../../shared/rules.ts'
import type { Decision } from './matching.ts'
import type { Places } from './places.ts'

export interface PolicyContext extends Places {
  mode: Mode
  rules: readonly (Pick<RuleDraft, 'decision' | 'match'> & { sparesCommands?: boolean })[]
  /** What these would deny is asked about, whatever the mode and the rules allow. */
  asks?: PolicyContext['rules']
}

/** What "Always" offers, or why it cannot be offered. */
export type RuleOffer = Pick<Approval, 'suggestions' | 'narrower' | 'whyNoRule'>

export type Verdict =
  | { action: 'allow'; by: 'default' | 'mode' | 'rule'; rules?: RuleMatch[] }
  | ({ action: 'ask'; cautions: Phrase[] } & RuleOffer)
  /** `reason` is for the model. */
  | { action: 'refuse'; by: 'policy' | 'mode' | 'rule'; reason: string; rules?: RuleMatch[] }

export const distinct = <T>(items: T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
]

export const ask = (suggestions: RuleMatch[], cautions: Phrase[] = []): Verdict => ({
  action: 'ask',
  cautions: distinct(cautions),
  suggestions: distinct(suggestions),
  ...(suggestions.length === 0 &&
    cautions.length > 0 && { whyNoRule: phrase('permissions:noRule.caution') }),
})

/** One offer for several calls or effects: its rules cover them all, or there are none. */
export function joinOffers(offers: RuleOffer[]): RuleOffer {
  const lacking = offers.find(({ suggestions }) => suggestions.length === 0)
  if (lacking) return { suggestions: [], whyNoRule: lacking.whyNoRule }
  const suggestions = distinct(offers.flatMap((offer) => offer.suggestions))
  if (!offers.some(({ narrower }) => narrower)) return { suggestions }
  const narrower = distinct(offers.flatMap((offer) => offer.narrower ?? offer.suggestions))
  return { suggestions, narrower }
}

export const refuse = (by: 'policy' | 'mode', reason: string): Verdict => ({
  action: 'refuse',
  by,
  reason,
})

export const refuseInPlan = (what: string): Verdict =>
  refuse('mode', `Plan mode is on, so ${what}. Read and search, then reply with your plan.`)

export const allowBy = (rules: RuleMatch[]): Verdict => ({
  action: 'allow',
  by: 'rule',
  rules: distinct(rules),
})

export const denyBy = (rule: RuleMatch): Verdict => ({
  action: 'refuse',
  by: 'rule',
  // In a line of several commands, the model could not tell which part to leave out.
  reason: `The user has a rule that forbids this (${rule.kind} ${patternOf(rule).split('\n')[0]}). Do not try to do it another way.`,
  rules: [rule],
})

export const findRule = (
  { rules }: PolicyContext,
  decision: Decision,
  applies: (match: RuleMatch, decision: Decision) => boolean,
): RuleMatch | undefined =>
  rules.find((rule) => rule.decision === decision && applies(rule.match, decision))?.match

/** A final `*` stands for any ending. */
export const coversTool = (pattern: string, name: string): boolean =>
  pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern

/** A change to the tool voids a rule that allows it, but never one that denies it. */
export const isToolRule =
  (tool: { name: string; fingerprint: string }) => (match: RuleMatch, decision: Decision) =>
    match.kind === 'tool' &&
    (decision === 'deny'
      ? coversTool(match.name, tool.name)
      : match.name === tool.name && match.fingerprint === tool.fingerprint)
