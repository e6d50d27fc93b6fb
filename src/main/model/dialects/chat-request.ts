import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, isClaude, outputLimit, type Target } from '../target.ts'
import { argumentsOf, dataUrl, type Encoded, fitId, itemsOf, listField } from './dialect.ts'

/** A thinking block's `native`: the field that its text came in, and what came with it. */
export interface Echo {
  field?: 'reasoning_content' | 'reasoning'
  reasoning_details?: Record<string, unknown>[]
  encrypted_content?: string
}

/** Kimi's models rely on ids such as `functions.bash:0`, which Claude and GPT do not take. */
function idOf(id: string, target: Target): string {
  const isStrict = isClaude(target) || /\bgpt-\d/i.test(target.facts.id)
  return fitId(id, isStrict ? /^[\w-]{1,40}$/ : /^[\w.:-]{1,64}$/)
}

function thinkingSwitch({ endpoint, facts }: Target): object | undefined {
  switch (endpoint.preset.id) {
    case 'ark':
      return { thinking: { type: 'enabled' } }
    case 'kimi':
      return /k2/i.test(facts.id) ? { thinking: { type: 'enabled' } } : undefined
    case 'qwen':
      return { enable_thinking: true }
    case 'zai':
      return { thinking: { type: 'enabled', clear_thinking: false } }
    default:
      return undefined
  }
}

function limit(target: Target): object | undefined {
  const { endpoint, facts, workarounds } = target
  const { id } = endpoint.preset
  // Ark's default is too small to write a file. Elsewhere it is safer than a guess.
  const isKnown = facts.maxOutput !== undefined || id === 'ark'
  if (!isKnown || workarounds.has('modest-output')) return undefined
  const isNewer = id === 'openai' || workarounds.has('max-completion-tokens')
  return { [isNewer ? 'max_completion_tokens' : 'max_tokens']: outputLimit(target) }
}

export function settings({ tools, forbidCalls }: ModelRequest, target: Target): object {
  const { endpoint, facts, workarounds } = target
  const isOpenRouter = endpoint.preset.id === 'openrouter'
  // In this dialect, OpenAI's newer models take tools only with their reasoning off.
  const effort = workarounds.has('effort-none') ? 'none' : effortOf(target)
  return {
    model: facts.id,
    stream: true,
    ...(!workarounds.has('no-usage') && { stream_options: { include_usage: true } }),
    ...limit(target),
    ...(!workarounds.has('no-thinking') && thinkingSwitch(target)),
    ...(effort && (isOpenRouter ? { reasoning: { effort } } : { reasoning_effort: effort })),
    ...(endpoint.preset.id === 'zai' && tools.length > 0 && { tool_stream: true }),
    ...(isOpenRouter && isClaude(target) && { cache_control: { type: 'ephemeral' } }),
    ...(forbidCalls && tools.length > 0 && { tool_choice: 'none' }),
  }
}

export const tool = ({ name, description, parameters }: ToolSpec): object => ({
  type: 'function',
  function: { name, description, parameters },
})

function userMessage(text: string, images: Image[] = []): object {
  if (images.length === 0) return { role: 'user', content: text }
  const pictures = images.map((image) => ({
    type: 'image_url',
    image_url: { url: dataUrl(image) },
  }))
  return { role: 'user', content: text ? [{ type: 'text', text }, ...pictures] : pictures }
}

function reasoningOf(blocks: Block[], { endpoint, facts, workarounds }: Target): object {
  const isRequired =
    workarounds.has('always-reasoning') ||
    ['deepseek', 'kimi'].includes(endpoint.preset.id) ||
    (endpoint.preset.id === 'custom' && /^(deepseek|kimi)/i.test(facts.id))
  const thinking = blocks.find((block) => block.type === 'thinking')
  const { field, ...rest } = (thinking?.native ?? {}) as Echo
  return {
    ...(isRequired && { reasoning_content: '' }),
    ...(field && { [field]: thinking?.text }),
    ...rest,
  }
}

function assistantMessage(blocks: Block[], target: Target): object {
  const text = blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n')
  const calls = blocks
    .filter((block) => block.type === 'call')
    .map((call) => ({
      id: idOf(call.id, target),
      type: 'function',
      function: { name: call.name, arguments: argumentsOf(call) },
    }))
  return {
    role: 'assistant',
    content: text || null,
    ...reasoningOf(blocks, target),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

export function encode(message: Message, target: Target): Encoded {
  const { role } = message
  if (role === 'assistant') {
    return { role, items: itemsOf([assistantMessage(message.blocks, target)]) }
  }
  const { text, images } = message
  if (role === 'user') return { role, items: itemsOf([userMessage(text, images)]) }
  const id = idOf(message.callId, target)
  const items = itemsOf([{ role, tool_call_id: id, content: text }])
  if (!images?.length) return { role, items }
  // A tool message holds text only.
  return { role, items, afterResults: itemsOf([userMessage(`From the result of ${id}:`, images)]) }
}

export function history(messages: Encoded[], { system }: ModelRequest): Buffer[] {
  const items = system ? [itemsOf([{ role: 'system', content: system }])] : []
  const waiting: Buffer[] = []
  for (const [index, message] of messages.entries()) {
    items.push(message.items)
    if (message.afterResults) waiting.push(message.afterResults)
    if (waiting.length > 0 && messages[index + 1]?.role !== 'tool') items.push(...waiting.splice(0))
  }
  return listField('messages', items)
}
