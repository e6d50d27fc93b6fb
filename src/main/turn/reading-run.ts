// The rule "Commands that only read" is kept by the kernel, not by our reading of the command.
import type { CommandEffect, Effect } from '../../shared/effects.ts'
import type { RuleMatch } from '../../shared/rules.ts'
import { unlessAborted } from '../files/abort.ts'
import { judge, type Verdict } from '../policy/policy.ts'
import { isSearch } from '../policy/command/search.ts'
import { GIT_WAS_HELD } from '../shell/sandbox/git-trace.ts'
import type { PreparedCall } from '../tools/tool.ts'
import type { Agent } from './agent.ts'
import type { Decision } from './decide.ts'

/** How the programs that the rule covers complain. A line that they only print begins otherwise. */
const BLOCKED =
  /^(fatal|error|sed|[gm]?awk|find|sort|tee|xargs|(\/\S+\/)?bash)\b[: ].*(read-only file system|operation not permitted|could not resolve host|unable to access|could not fetch|network is unreachable)/im

const commandOf = ({ effects }: PreparedCall): CommandEffect | undefined =>
  effects.find((effect) => effect.kind === 'command')

const READING = { decision: 'allow', match: { kind: 'group', name: 'reading' } } as const

const isOnlyReadingRule = ([rule, ...others]: RuleMatch[] = []): boolean =>
  rule?.kind === 'group' && rule.name === 'reading' && others.length === 0

/** In auto mode, a line that only reads is held to that, if it would otherwise wait for undo. */
export async function readsAheadOfCopy(
  agent: Agent,
  effects: readonly Effect[],
  { by }: Extract<Verdict, { action: 'allow' }>,
  signal: AbortSignal,
): Promise<boolean> {
  const { undo } = agent.project
  const command = effects.find((effect) => effect.kind === 'command')
  if (!undo.status.isCopying || by !== 'mode') return false
  if (command?.confinement !== 'sandboxed' || command.isBackground) return false
  const policy = agent.policy()
  const asked = await judge(effects, { ...policy, mode: 'ask', rules: [...policy.rules, READING] })
  if (asked.action !== 'allow' || !isOnlyReadingRule(asked.rules)) return false
  return unlessAborted(undo.isCopyingMany(), signal)
}

/** Whether the call must run with the project read-only and no network. */
export function isHeldToReading({ record, prepared, isAheadOfCopy }: Decision): boolean {
  const confinement = commandOf(prepared)?.confinement
  const isConfined = confinement === 'sandboxed' || confinement === 'read-only'
  return isConfined && (isAheadOfCopy || isOnlyReadingRule(record.rules))
}

/** Whether the call must also do without the denied files that builds may use. */
export async function isKeptFromDenied(agent: Agent, { prepared }: Decision): Promise<boolean> {
  const command = commandOf(prepared)
  if (!command) return false
  const { rules } = agent.policy()
  const hasDenial = rules.some(
    ({ decision, match }) => decision === 'deny' && match.kind === 'read',
  )
  return hasDenial && isSearch(command)
}

/**
 * The same call, to be decided without that rule, if holding it got in its way: `git diff` writes
 * under Git LFS, and downloads in a partial clone. It has changed nothing, so it can run again.
 */
export function againUnheld(prepared: PreparedCall, output: string): PreparedCall | undefined {
  const command = commandOf(prepared)
  if (!command || command.wasBlocked || command.isBackground) return
  if (!BLOCKED.test(output) && !output.includes(`[${GIT_WAS_HELD}]`)) return
  const effects = prepared.effects.map((effect) =>
    effect === command ? { ...command, wasBlocked: true } : effect,
  )
  return { ...prepared, effects }
}
