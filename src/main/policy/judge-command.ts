import type { CommandEffect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import type { RuleGroup, RuleMatch } from '../../shared/rules.ts'
import { shorten } from '../../shared/text.ts'
import { refusalOf } from './command/refusals.ts'
import { type CommandLine, parseCommandLine, type Invocation } from './command/command-line.ts'
import { judgingBudget } from './command/targets.ts'
import { touchedBy } from './command/touched.ts'
import { hazardsOf, type Touch } from './hazards.ts'
import { denies, matchesPath } from './matching.ts'
import { MAX_PART_LENGTH, type Need, needsOf } from './needs.ts'
import {
  allowBy,
  ask,
  denyBy,
  findRule,
  isToolRule,
  joinOffers,
  type RuleOffer,
  type PolicyContext,
  refuse,
  refuseInPlan,
  type Verdict,
} from './verdict.ts'

const MAX_CAUTIONS = 5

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

const askWithout = (reason: 'outside' | 'syntax' | 'doubt', part?: string): Verdict => ({
  action: 'ask',
  cautions: [],
  suggestions: [],
  whyNoRule: phrase(
    `permissions:noRule.${reason}`,
    part ? { part: shorten(part, MAX_PART_LENGTH) } : undefined,
  ),
})

function offerFor({ group, narrow, whyNoRule }: Need): RuleOffer {
  if (!group) return narrow ? { suggestions: [narrow] } : { suggestions: [], whyNoRule }
  return { suggestions: [{ kind: 'group', name: group }], narrower: narrow && [narrow] }
}

const beyondReading = (need: Need): Need => ({
  ...need,
  mayRead: false,
  group: need.group === 'reading' ? undefined : need.group,
})

function byRules(line: CommandLine, effect: CommandEffect, context: PolicyContext): Verdict {
  const { tool } = effect
  if (tool) {
    const rule = findRule(context, 'allow', isToolRule(tool))
    return rule ? allowBy([rule]) : ask([{ kind: 'tool', ...tool }])
  }
  const found = line.isTraced ? needsOf(line, effect, context) : []
  const all = effect.wasBlocked ? found.map(beyondReading) : found
  if (all.length === 0) return askWithout(line.doubt ? 'doubt' : 'syntax', line.doubt)
  const ruleFor = (name: RuleGroup | undefined) =>
    findRule(context, 'allow', (match) => match.kind === 'group' && match.name === name)
  const onlyReads = all.every(({ mayRead }) => mayRead)
  const reading = onlyReads && ruleFor('reading')
  if (reading) return allowBy([reading])

  // A line of nothing but incidentals still needs a rule.
  const needs = all.every(({ isIncidental }) => isIncidental)
    ? all
    : all.filter(({ isIncidental }) => !isIncidental)
  const rules = needs.map(({ metBy, group }) => metBy ?? ruleFor(group))
  if (rules.every((rule) => rule !== undefined)) return allowBy(rules)
  const open = needs.filter((_, at) => !rules[at])
  const offers = open.map((need) => offerFor(onlyReads ? { ...need, group: 'reading' } : need))
  const cautions = effect.wasBlocked ? [phrase('permissions:caution.wasBlocked')] : []
  return { action: 'ask', cautions, ...joinOffers(offers) }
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

  const cautions = await hazardsOf(located, confinement, context)
  if (cautions.length > 0) return ask([], cautions.slice(0, MAX_CAUTIONS))
  if (confinement === 'outside') return askWithout('outside')
  if (context.mode !== 'auto' || confinement === 'unconfined') return byRules(line, effect, context)
  const mayHideDenied =
    invocations.some(({ words }) => words[0]?.isKnown === false) &&
    findRule(context, 'deny', ({ kind }) => kind === 'command')
  if (!line.isParsed || mayHideDenied) return ask([], [phrase('permissions:caution.unparsed')])
  return { action: 'allow', by: 'mode' }
}
