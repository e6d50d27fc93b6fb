import type { Effect } from '../../../shared/effects.ts'
import { behaviourOf } from './behaviour.ts'
import { ACTIVITIES } from './programs.ts'
import { readCommandLine, withInner } from './steps.ts'

/** Whether an effect runs code of which its words tell nothing, such as a script or a build. */
export async function runsUnknownCode(effect: Effect): Promise<boolean> {
  if (effect.kind !== 'command') return effect.kind === 'unknown'
  const { steps, isParsed } = await readCommandLine(effect)
  const activities = withInner(steps).flatMap((step) => behaviourOf(step).activities)
  return !isParsed || activities.some((activity) => ACTIVITIES[activity] === 'unknown')
}
