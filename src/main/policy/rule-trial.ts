import { setImmediate } from 'node:timers/promises'
import type { LedgerRow } from '../../shared/conversation.ts'
import type { Effect } from '../../shared/effects.ts'
import type { RuleTrial } from '../../shared/api/permissions.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { shortened, subjectOf } from './ledger-view.ts'
import { judge, type PolicyContext } from './policy.ts'

const MAX_LISTED = 50
const SLICE_MS = 8

/** A cheap filter, so that calls which the rule cannot match are not judged again. */
function mayConcern(match: RuleMatch, effect: Effect): boolean {
  switch (match.kind) {
    case 'group':
      return effect.kind === 'command' || (match.name === 'edits' && effect.kind === 'write')
    case 'command':
      return effect.kind === 'command' && effect.command.includes(match.words[0]!)
    case 'variable':
      return effect.kind === 'command' && effect.variables?.includes(match.name) === true
    case 'tool':
      return effect.kind === 'unknown' || (effect.kind === 'command' && effect.tool !== undefined)
    default:
      return effect.kind === (match.kind === 'host' ? 'network' : match.kind)
  }
}

/** Replays past calls through the policy, with `matches` added to the rules that there are. */
export async function tryRules(
  matches: RuleMatch[],
  ledger: LedgerRow[],
  present: Omit<PolicyContext, 'mode'>,
): Promise<RuleTrial> {
  const added = matches.map((match) => ({ decision: 'allow' as const, match }))
  const context: PolicyContext = { ...present, mode: 'ask', rules: [...added, ...present.rules] }
  const concerned = ledger.filter(({ effects }) =>
    effects.some((effect) => matches.some((match) => mayConcern(match, effect))),
  )
  const trial: RuleTrial = { total: 0, denied: 0, calls: [] }
  let pause = performance.now() + SLICE_MS
  for (const rows of Map.groupBy(concerned, ({ effects }) => JSON.stringify(effects)).values()) {
    if (performance.now() > pause) {
      await setImmediate()
      pause = performance.now() + SLICE_MS
    }
    const { effects } = rows[0]!
    const verdict = await judge(effects, context)
    if (verdict.action !== 'allow' || !verdict.rules?.some((rule) => matches.includes(rule)))
      continue
    const denied = rows.filter(({ decision }) => decision?.by === 'user' && !decision.isAllowed)
    trial.total += rows.length
    trial.denied += denied.length
    const subject = shortened(subjectOf(effects, context.root))
    trial.calls.push({ subject, count: rows.length, wasDenied: denied.length > 0 })
  }
  trial.calls.sort((a, b) => Number(b.wasDenied) - Number(a.wasDenied))
  return { ...trial, calls: trial.calls.slice(0, MAX_LISTED) }
}
