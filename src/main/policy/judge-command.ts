import type { CommandEffect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { refusalOf } from './command/refusals.ts'
import { type CommandLine, parseCommandLine, type Invocation } from './command/command-line.ts'
import { judgingBudget } from './command/targets.ts'
import { touchedBy } from './command/touched.ts'
import { rewritesOuterTree } from './command/whole-tree.ts'
import { hazardsOf, type Touch } from './hazards.ts'
import { allows, denies, matchesPath, suggestForInvocation } from './matching.ts'
import {
  allowBy,
  ask,
  denyBy,
  findRule,
  isToolRule,
  type PolicyContext,
  refuse,
  refuseInPlan,
  type Verdict,
} from './verdict.ts'

const MAX_CAUTIONS = 5
const GIT_NEEDS_OUTSIDE =
  'The project is a subfolder of its repository, and in the sandbox git could update only that part of the files. Run that git command with outside: true; the user is asked.'

type Located = Invocation & { touches: Touch[] }

function isDeniedBy(match: RuleMatch, invocation: Located, root: string): boolean {
  if (match.kind === 'command') return denies(match, invocation)
  if (match.kind !== 'read' && match.kind !== 'write') return false
  return invocation.touches.some(
    ({ action, paths }) =>
      (action === 'reads') === (match.kind === 'read') &&
      paths?.some((path) => matchesPath(match.pattern, path, root, 'deny')),
  )
}

function byRules(line: CommandLine, { tool }: CommandEffect, context: PolicyContext): Verdict {
  if (tool) {
    const rule = findRule(context, 'allow', isToolRule(tool))
    return rule ? allowBy([rule]) : ask([{ kind: 'tool', ...tool }])
  }
  if (!line.isPlain || line.invocations.length === 0) return ask([])
  const rules = line.invocations.map((invocation) =>
    findRule(context, 'allow', (match) => match.kind === 'command' && allows(match, invocation)),
  )
  if (rules.every((rule) => rule !== undefined)) return allowBy(rules)
  const suggestions = line.invocations.filter((_, at) => !rules[at]).map(suggestForInvocation)
  return ask(suggestions.every((match) => match !== undefined) ? suggestions : [])
}

export async function judgeCommand(
  effect: CommandEffect,
  context: PolicyContext,
): Promise<Verdict> {
  const { confinement, tool } = effect
  const line = await parseCommandLine(effect)
  const invocations = line.withInner
  const refusal = invocations.values().map(refusalOf).find(Boolean)
  if (refusal) {
    const advice = 'No approval can allow that. If it is needed, ask the user to run it themselves.'
    return refuse('policy', `This command was refused: ${refusal}. ${advice}`)
  }
  if (context.mode === 'plan' && confinement !== 'read-only') {
    return refuseInPlan('commands run only in the sandbox, with the folder read-only')
  }

  const budget = judgingBudget()
  const located = invocations.map((invocation) => ({
    ...invocation,
    touches: invocation.behaviour.files.map((use) => ({
      ...use,
      paths: touchedBy(use, invocation.cwd, budget),
    })),
  }))
  const denial = findRule(
    context,
    'deny',
    (match) =>
      (tool !== undefined && isToolRule(tool)(match, 'deny')) ||
      located.some((each) => isDeniedBy(match, each, context.root)),
  )
  if (denial) return denyBy(denial)

  const isBlockedGit = (invocation: Invocation) => rewritesOuterTree(invocation, context.root)
  if (confinement === 'sandboxed' && invocations.some(isBlockedGit)) {
    return refuse('policy', GIT_NEEDS_OUTSIDE)
  }

  const cautions = await hazardsOf(located, confinement, context)
  if (cautions.length > 0 || confinement === 'outside')
    return ask([], cautions.slice(0, MAX_CAUTIONS))
  if (context.mode !== 'auto' || confinement === 'unconfined') return byRules(line, effect, context)
  const mayHideDenied =
    invocations.some(({ words }) => words[0]?.isKnown === false) &&
    findRule(context, 'deny', ({ kind }) => kind === 'command')
  if (!line.isParsed || mayHideDenied) return ask([], [phrase('permissions:caution.unparsed')])
  return { action: 'allow', by: 'mode' }
}
