import { hash } from 'node:crypto'
import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import { wireName } from '../catalog.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, outputLimit, type Target } from '../target.ts'
import { argumentsOf, dataUrl, fitId } from './dialect.ts'

/** The `native` of a text or a call: what its output item had beside its content. */
export interface ItemFields {
  id?: string
  phase?: string
}

export function body({ system, tools, forbidCalls }: ModelRequest, target: Target): object {
  const { facts, workarounds } = target
  const reasoning = {
    ...(!workarounds.has('no-thinking') && { summary: 'auto' }),
    ...(effortOf(target) && { effort: effortOf(target) }),
  }
  const reasons = facts.efforts?.length !== 0 && !workarounds.has('no-reasoning')
  const hasLimit = facts.maxOutput !== undefined && !workarounds.has('small-output')
  return {
    model: wireName(facts.id),
    stream: true,
    // Nothing stays with the provider, so its reasoning travels in the history, encrypted.
    store: false,
    ...(reasons && { include: ['reasoning.encrypted_content'] }),
    // Requests with one head, as in one folder, are routed to one cache.
    ...(!workarounds.has('no-cache-key') && {
      prompt_cache_key: hash('sha256', system).slice(0, 32),
    }),
    ...(reasons && Object.keys(reasoning).length > 0 && { reasoning }),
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

const fieldsOf = ({ native }: Block) => (native ?? {}) as ItemFields

/** A thinking block's `native` is the reasoning item as it came. */
function replyItem(block: Block, keepsId: boolean): object {
  const { phase } = fieldsOf(block)
  const id = keepsId ? fieldsOf(block).id : undefined
  if (block.type === 'thinking') return { ...(block.native as object), id }
  const status = id && 'completed'
  if (block.type === 'call') {
    const call = { call_id: fitId(block.id), name: block.name, arguments: argumentsOf(block) }
    return { type: 'function_call', id, status, ...call }
  }
  const content = id ? [{ type: 'output_text', text: block.text, annotations: [] }] : block.text
  return { type: 'message', id, status, role: 'assistant', phase, content }
}

function inputOf(message: Message, { facts }: Target): object[] {
  if (message.role === 'assistant') {
    const { blocks, origin } = message
    // OpenAI pairs reasoning with the items after it by their ids, so all have one or none has.
    const keepsIds =
      origin.model === facts.id &&
      blocks.some(({ type }) => type === 'thinking') &&
      blocks.every((block) => fieldsOf(block).id)
    return blocks.map((block) => replyItem(block, keepsIds))
  }
  const content = contentOf(message.text, message.images)
  if (message.role === 'user') return [{ role: 'user', content }]
  return [{ type: 'function_call_output', call_id: fitId(message.callId), output: content }]
}

export const encodeTurn = (turn: Message[], target: Target): object[] =>
  turn.flatMap((message) => inputOf(message, target))
