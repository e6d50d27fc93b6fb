// Where a command throws its errors away, its words are all that can tell of a block.
import type { CommandEffect } from '../../shared/effects.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import { judgingBudget } from '../policy/command/targets.ts'
import { touchedBy } from '../policy/command/touched.ts'
import { discardsErrors, type Silence } from '../shell/silence.ts'

const MAX_USES = 200

/** Call it before the command runs. Undefined if its errors can be seen. */
export async function silenceOf(effect: CommandEffect): Promise<Silence | undefined> {
  if (!discardsErrors(effect.command)) return undefined
  const { withInner } = await parseCommandLine(effect)
  const budget = judgingBudget()
  const uses = withInner.flatMap(({ behaviour, cwd }) =>
    behaviour.files.flatMap((use) =>
      (touchedBy(use, cwd, budget) ?? []).map((path) => ({ action: use.action, path })),
    ),
  )
  return { uses: uses.slice(0, MAX_USES) }
}
