import { actsOnPage, type PageEffect } from '../../shared/effects.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { hostKeyOf } from '../shell/sandbox/network/network.ts'
import { matchesHost } from './matching.ts'
import {
  allowBy,
  ask,
  denyBy,
  findRule,
  type PolicyContext,
  refuseInPlan,
  type Verdict,
} from './verdict.ts'

/** Looking is free, since each host that a page reaches is judged when it does. Acting is not. */
export function judgePage(effect: PageEffect, context: PolicyContext): Verdict {
  if (!actsOnPage(effect)) return { action: 'allow', by: 'default' }
  if (context.mode === 'plan') return refuseInPlan('a page can be read but not acted on')
  const { host, port } = effect
  const applies = (match: RuleMatch) => match.kind === 'page' && matchesHost(match.host, host, port)
  const denial = findRule(context, 'deny', applies)
  if (denial) return denyBy(denial)
  if (context.mode === 'auto') return { action: 'allow', by: 'mode' }
  const rule = findRule(context, 'allow', applies)
  if (rule) return allowBy([rule])
  return ask([{ kind: 'page', host: hostKeyOf(host, port) }])
}
