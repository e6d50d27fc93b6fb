import type { ToolCall } from '../../../shared/models.ts'
import { messageOf } from '../../../shared/phrase.ts'
import type { PreparedCall, Tool, ToolContext } from '../../tools/tool.ts'

function inputOf(call: ToolCall): unknown {
  try {
    return JSON.parse(call.arguments.trim() || '{}')
  } catch (error) {
    throw new Error(`The arguments are not valid JSON (${messageOf(error)}). Send the call again.`)
  }
}

export async function prepareCall(
  call: ToolCall,
  tools: readonly Tool[],
  context: ToolContext,
): Promise<PreparedCall> {
  const tool = tools.find(({ spec }) => spec.name === call.name)
  if (!tool) {
    const names = tools.map(({ spec }) => spec.name).join(', ')
    throw new Error(`There is no tool named ${call.name}. The tools are: ${names}.`)
  }
  return tool.prepare(inputOf(call), context)
}
