import type { CommandEffect } from '../../shared/effects.ts'
import { parseCommandLine } from '../policy/command/command-line.ts'
import { ACTIVITIES } from '../policy/command/programs.ts'
import { hasState } from '../shell/command-setting.ts'
import type { Word } from '../shell/inherited.ts'
import type { ToolContext } from './tool.ts'

async function wordsOf(effect: CommandEffect): Promise<Word[]> {
  const { withInner } = await parseCommandLine(effect)
  return withInner.flatMap(({ words: [first], behaviour: { activities } }) => {
    const runsProject = activities.some(
      (does) => ACTIVITIES[does] === 'unknown' && does !== 'runsHooks' && does !== 'signals',
    )
    return first?.isKnown ? { name: first.text, runsProject } : []
  })
}

/**
 * Adds to a command's effect the withheld variables that it would get, and what it would inherit
 * that the person has not seen. Returns what to call if they approve it.
 */
export async function addSetting(
  effect: CommandEffect,
  { variables = [], argv }: { variables?: string[]; argv?: string[] },
  { shell, allowedVariables = [] }: ToolContext,
): Promise<() => void> {
  const setting = await shell.setting.load()
  if (effect.confinement !== 'outside' && effect.confinement !== 'unconfined') {
    const withheld = Object.keys(setting.withheld)
    const unknown = variables.find((name) => !withheld.includes(name))
    if (unknown !== undefined) {
      throw new Error(`${unknown} is not withheld. These are: ${withheld.join(', ') || 'none'}.`)
    }
    const given = withheld.filter((name) => [...variables, ...allowedVariables].includes(name))
    if (given.length > 0) effect.variables = given
  }
  if (!hasState({ effect, argv })) return () => {}
  const { inherited, approve } = setting.meaningOf(effect, await wordsOf(effect))
  if (inherited.length > 0) effect.inherited = inherited
  return approve
}
