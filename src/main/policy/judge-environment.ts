import type { CommandEffect, Inherited } from '../../shared/effects.ts'
import { phrase, type Phrase } from '../../shared/phrase.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { ask, denyBy, findRule, type PolicyContext, type Verdict } from './verdict.ts'

const isFor = (name: string) => (match: RuleMatch) =>
  match.kind === 'variable' && match.name === name

/** The withheld variables that the person's rules give to every command. */
export const allowedVariables = (context: PolicyContext): string[] =>
  context.rules
    .flatMap(({ match }) => (match.kind === 'variable' ? match.name : []))
    .filter((name) => !findRule(context, 'deny', isFor(name)))

function cautionsAbout(inherited: Inherited[]): Phrase[] {
  const names = inherited.flatMap(({ kind, name }) => (kind === 'variable' ? name : [])).join(', ')
  return [
    ...inherited.flatMap(({ kind, name, path = '' }) =>
      kind === 'variable' ? [] : phrase(`environment:inherited.${kind}`, { name, path }),
    ),
    ...(names ? [phrase('environment:inherited.variables', { names })] : []),
  ]
}

/** Adds, to the verdict on a command's words, what its environment calls for. */
export function judgeEnvironment(
  verdict: Verdict,
  { variables = [], inherited = [] }: CommandEffect,
  context: PolicyContext,
): Verdict {
  if (verdict.action === 'refuse') return verdict
  const denial = variables.map((name) => findRule(context, 'deny', isFor(name))).find(Boolean)
  if (denial) return denyBy(denial)

  const wanted = variables.filter((name) => !findRule(context, 'allow', isFor(name)))
  // Auto mode runs any sandboxed command, so there it does not matter what the words mean.
  const isByMode = verdict.action === 'allow' && verdict.by === 'mode' && wanted.length === 0
  const cautions = [
    ...wanted.map((name) => phrase('environment:withheld', { name })),
    ...(isByMode ? [] : cautionsAbout(inherited)),
  ]
  if (cautions.length === 0) return verdict
  const asking = verdict.action === 'ask' ? verdict : undefined
  const suggestions = wanted.map((name): RuleMatch => ({ kind: 'variable', name }))
  // One Always grants one thing: a variable first, and the command at its next prompt.
  if (wanted.length > 0) return ask(suggestions, [...(asking?.cautions ?? []), ...cautions])
  return asking ? { ...asking, cautions: [...asking.cautions, ...cautions] } : ask([], cautions)
}
