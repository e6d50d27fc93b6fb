// The rule "Commands that only read" is kept by the kernel, not by our reading of the command.
import type { CommandEffect } from '../../shared/effects.ts'
import { GIT_WAS_HELD } from '../shell/sandbox/git-trace.ts'
import type { PreparedCall } from '../tools/tool.ts'
import type { Decision } from './decide.ts'

/** How the programs that the rule covers complain. A line that they only print begins otherwise. */
const BLOCKED =
  /^(fatal|error|sed|[gm]?awk|find|sort|tee|xargs|(\/\S+\/)?bash)\b[: ].*(read-only file system|operation not permitted|could not resolve host|unable to access|could not fetch|network is unreachable)/im

const commandOf = ({ effects }: PreparedCall): CommandEffect | undefined =>
  effects.find((effect) => effect.kind === 'command')

/** Whether the call must run with the project read-only and no network. */
export function isHeldToReading({ record, prepared }: Decision): boolean {
  const [rule, ...others] = record.rules ?? []
  const confinement = commandOf(prepared)?.confinement
  const isConfined = confinement === 'sandboxed' || confinement === 'read-only'
  return isConfined && rule?.kind === 'group' && rule.name === 'reading' && others.length === 0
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
