import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, outputLimit, type Target } from '../target.ts'
import { argumentsOf, dataUrl, fitId } from './dialect.ts'

export function body({ system, tools, forbidCalls }: ModelRequest, target: Target): object {
  const { facts, workarounds } = target
  const reasoning = {
    ...(!workarounds.has('no-thinking') && { summary: 'auto' }),
    ...(effortOf(target) && { effort: effortOf(target) }),
  }
  const hasLimit = facts.maxOutput !== undefined && !workarounds.has('small-output')
  return {
    model: facts.id,
    stream: true,
    // Nothing stays with the provider, so its reasoning travels in the history, encrypted.
    store: false,
    include: ['reasoning.encrypted_content'],
    ...(Object.keys(reasoning).length > 0 && { reasoning }),
    ...(hasLimit && { max_output_tokens: outputLimit(target) }),
    ...(forbidCalls && tools.length > 0 && { tool_choice: 'none' }),
    ...(system && { instructions: system }),
    ...(tools.length > 0 && { tools: tools.map(toolOf) }),
    input: [],
  }
}

/** Strict mode, which is the default here, would make every optional parameter required. */
const toolOf = ({ name, description, parameters }: ToolSpec): object => ({
  type: 'function',
  name,
  description,
  parameters,
  strict: false,
})

function contentOf(text: string, images: Image[] = []): string | object[] {
  if (images.length === 0) return text
  const pictures = images.map((image) => ({
    type: 'input_image',
    image_url: dataUrl(image),
    detail: 'auto',
  }))
  return text ? [{ type: 'input_text', text }, ...pictures] : pictures
}

/** A thinking block's `native` is the reasoning item as it came. */
function replyItem(block: Block): object {
  if (block.type === 'text') return { role: 'assistant', content: block.text }
  if (block.type === 'thinking') return block.native as object
  const { id, name } = block
  return { type: 'function_call', call_id: fitId(id), name, arguments: argumentsOf(block) }
}

function inputOf(message: Message): object[] {
  if (message.role === 'assistant') return message.blocks.map(replyItem)
  const content = contentOf(message.text, message.images)
  if (message.role === 'user') return [{ role: 'user', content }]
  return [{ type: 'function_call_output', call_id: fitId(message.callId), output: content }]
}

export const encodeTurn = (turn: Message[]): object[] => turn.flatMap(inputOf)
