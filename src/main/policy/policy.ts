import type { Effect, UnknownEffect } from '../../shared/effects.ts'
import { phrase } from '../../shared/phrase.ts'
import { describeMatch } from '../../shared/rule-text.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { hostKeyOf } from '../shell/sandbox/network/network.ts'
import { isWithin } from '../files/paths.ts'
import { statsOf } from '../files/stat.ts'
import { contextFor, withAddedFolders } from './added-folders.ts'
import { readDenials, withDeniedReads } from './denied-reads.ts'
import { bindingCommands } from './found-rules.ts'
import { judgeCommand } from './judge-command.ts'
import { judgeEnvironment } from './judge-environment.ts'
import { judgePage } from './judge-page.ts'
import { type Decision, matchesHost, matchesPath, suggestForPath } from './matching.ts'
import { credentialsFor, powerTest } from './places.ts'
import {
  allowBy,
  ask,
  denyBy,
  distinct,
  findRule,
  isToolRule,
  joinOffers,
  type PolicyContext,
  refuse,
  refuseInPlan,
  type Verdict,
} from './verdict.ts'

export type { PolicyContext, Verdict }

type Applies = (match: RuleMatch, decision: Decision) => boolean

/** Deny rules come first, then what needs no rule, then allow rules. The rest asks. */
function byRules(
  context: PolicyContext,
  applies: Applies,
  suggestion: RuleMatch,
  settled?: Verdict,
): Verdict {
  const denial = findRule(context, 'deny', applies)
  if (denial) return denyBy(denial)
  if (settled) return settled
  const rule = findRule(context, 'allow', applies)
  return rule ? allowBy([rule]) : ask([suggestion])
}

function judgePath(
  kind: 'read' | 'write',
  path: string,
  context: PolicyContext,
  settled?: Verdict,
): Verdict {
  const applies: Applies = (match, decision) =>
    match.kind === 'group'
      ? kind === 'write' && match.name === 'edits'
      : match.kind === kind && matchesPath(match.pattern, path, context.root, decision)
  const forPath = suggestForPath(kind, path, context.root)
  const verdict = byRules(context, applies, forPath, settled)
  if (kind === 'read' || settled || verdict.action !== 'ask') return verdict
  return { ...verdict, suggestions: [{ kind: 'group', name: 'edits' }], narrower: [forPath] }
}

const refuseCredentials = (path: string) =>
  refuse('policy', `${path} holds credentials or this app's own data, and is never opened.`)

function judgeRead(path: string, context: PolicyContext): Verdict {
  const isInReadableRoot = context.readableRoots.some((root) => isWithin(root, path))
  if (!isInReadableRoot && credentialsFor(context)(path)) return refuseCredentials(path)
  const denial = readDenials(context)(path)
  if (denial) return denyBy(denial)
  const isFree = isInReadableRoot || isWithin(context.root, path)
  return judgePath('read', path, context, isFree ? { action: 'allow', by: 'default' } : undefined)
}

function judgeWrite(path: string, context: PolicyContext): Verdict {
  const { mode, root } = context
  if (!isWithin(root, path)) {
    return refuse('policy', `${path} is outside the folder ${root}. Write only inside the folder.`)
  }
  if (credentialsFor(context)(path)) return refuseCredentials(path)
  if (mode === 'plan') return refuseInPlan('nothing can be written')
  // An edit shows the lines around it, and even one that fails tells what the file holds.
  const denial = statsOf(path) && readDenials(context)(path)
  if (denial) return denyBy(denial)
  if (powerTest(root)(path)) {
    const caution = phrase('permissions:caution.grantsPower', { path })
    return judgePath('write', path, context, ask([], [caution]))
  }
  return judgePath(
    'write',
    path,
    context,
    mode === 'auto' ? { action: 'allow', by: 'mode' } : undefined,
  )
}

function judgeTool({ name, fingerprint }: UnknownEffect, context: PolicyContext): Verdict {
  if (context.mode === 'plan') return refuseInPlan('tools of MCP servers cannot be called')
  return byRules(context, isToolRule({ name, fingerprint }), { kind: 'tool', name, fingerprint })
}

function judgeEffect(effect: Effect, context: PolicyContext): Verdict | Promise<Verdict> {
  switch (effect.kind) {
    case 'read':
      return judgeRead(effect.path, contextFor(effect.path, context))
    case 'write':
      return judgeWrite(effect.path, contextFor(effect.path, context))
    case 'command':
      return withAddedFolders(effect, context, (around) => judgeCommand(effect, around))
        .then((verdict) =>
          withDeniedReads(verdict, effect, { ...context, rules: bindingCommands(context.rules) }),
        )
        .then((verdict) => judgeEnvironment(verdict, effect, context))
    case 'page':
      return judgePage(effect, context)
    case 'unknown':
      return judgeTool(effect, context)
    case 'network': {
      const applies: Applies = (match) =>
        match.kind === 'host' && matchesHost(match.host, effect.host, effect.port)
      return byRules(context, applies, { kind: 'host', host: hostKeyOf(effect.host, effect.port) })
    }
  }
}

async function judgeWithAsks(effect: Effect, context: PolicyContext): Promise<Verdict> {
  const verdict = await judgeEffect(effect, context)
  if (verdict.action === 'refuse' || !context.asks?.length) return verdict
  const second = await judgeEffect(effect, { ...context, rules: context.asks })
  const rule = second.action === 'refuse' && second.rules?.[0]
  if (!rule) return verdict
  const caution = phrase('setup:asksFirst', { rule: describeMatch(rule) })
  return ask([], [...(verdict.action === 'ask' ? verdict.cautions : []), caution])
}

/** Decides a call by its effects. The strictest answer wins. */
export async function judge(effects: readonly Effect[], context: PolicyContext): Promise<Verdict> {
  const verdicts: Verdict[] = []
  for (const effect of effects) verdicts.push(await judgeWithAsks(effect, context))
  const refusal = verdicts.find(({ action }) => action === 'refuse')
  if (refusal) return refusal
  const questions = verdicts.filter((verdict) => verdict.action === 'ask')
  if (questions.length > 0) {
    const cautions = distinct(questions.flatMap((question) => question.cautions))
    return { action: 'ask', cautions, ...joinOffers(questions) }
  }
  const allowed = verdicts.filter((verdict) => verdict.action === 'allow')
  const rules = allowed.flatMap((verdict) => verdict.rules ?? [])
  if (rules.length > 0) return allowBy(rules)
  return { action: 'allow', by: allowed.some(({ by }) => by === 'mode') ? 'mode' : 'default' }
}
