import type { Effect } from '../../shared/effects.ts'
import type { ToolCall } from '../../shared/models.ts'
import { messageOf } from '../../shared/phrase.ts'
import type { PreparedCall, ToolContext } from '../tools/tool.ts'
import type { Agent } from './agent.ts'

const HOLDS_MASK =
  'This call holds the mask of a secret, which is not its real value. Refer to the variable or file that holds the secret, or use edit_file, which puts the real value back.'

/** Whether another program gets the call's arguments. */
export const leavesTheApp = (effects: readonly Effect[]): boolean =>
  effects.some(({ kind }) => kind !== 'read' && kind !== 'write')

function inputOf(call: ToolCall): unknown {
  try {
    return JSON.parse(call.arguments.trim() || '{}')
  } catch (error) {
    throw new Error(`The arguments are not valid JSON (${messageOf(error)}). Send the call again.`)
  }
}

/** Works out what a call would do, and changes nothing. Throws what the model must fix. */
export async function prepareCall(
  agent: Agent,
  call: ToolCall,
  staged?: ToolContext['staged'],
): Promise<PreparedCall> {
  const tool = agent.context.toolNamed(call.name)
  if (!tool) {
    const names = agent.context.tools.map(({ spec }) => spec.name).join(', ')
    throw new Error(`There is no tool named ${call.name}. The tools are: ${names}.`)
  }
  const prepared = await tool.prepare(inputOf(call), { ...agent.toolContext(), staged })
  if (leavesTheApp(prepared.effects) && agent.project.secrets.hasMask(call.arguments)) {
    throw new Error(HOLDS_MASK)
  }
  return prepared
}
