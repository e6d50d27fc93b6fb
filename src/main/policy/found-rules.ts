import type { FoundRule } from '../../shared/setup.ts'
import type { PolicyContext } from './verdict.ts'

/** What other agents' rules add to a verdict. They can only restrict. */
export function restrictionsIn(found: readonly FoundRule[]) {
  const asDenials = (wanted: FoundRule['decision']): PolicyContext['rules'] =>
    found.flatMap(({ decision, match, sparesCommands }) =>
      decision === wanted && match ? { decision: 'deny' as const, match, sparesCommands } : [],
    )
  return { denials: asDenials('deny'), asks: asDenials('ask') }
}

export const bindingCommands = (rules: PolicyContext['rules']): PolicyContext['rules'] =>
  rules.filter((rule) => !rule.sparesCommands)
