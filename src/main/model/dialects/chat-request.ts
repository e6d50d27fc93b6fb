import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, isClaude, outputLimit, type Target } from '../target.ts'
import { argumentsOf, dataUrl, fitId } from './dialect.ts'

/** A thinking block's `native`: the field that its text came in, and what came with it. */
export interface ReasoningFields {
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

function outputLimitField(target: Target): object | undefined {
  const { endpoint, facts, workarounds } = target
  const { id } = endpoint.preset
  // Ark's default is too small to write a file. Elsewhere it is safer than a guess.
  const isKnown = facts.maxOutput !== undefined || id === 'ark'
  if (!isKnown || workarounds.has('small-output')) return undefined
  const isNewer = id === 'openai' || workarounds.has('max-completion-tokens')
  return { [isNewer ? 'max_completion_tokens' : 'max_tokens']: outputLimit(target) }
}

export function body({ system, tools, forbidCalls }: ModelRequest, target: Target): object {
  const { endpoint, facts, workarounds } = target
  const isOpenRouter = endpoint.preset.id === 'openrouter'
  // In this dialect, OpenAI's newer models take tools only with their reasoning off.
  const effort = workarounds.has('effort-none') ? 'none' : effortOf(target)
  return {
    model: facts.id,
    stream: true,
    ...(!workarounds.has('no-usage') && { stream_options: { include_usage: true } }),
    ...outputLimitField(target),
    ...(!workarounds.has('no-thinking') && thinkingSwitch(target)),
    ...(effort && (isOpenRouter ? { reasoning: { effort } } : { reasoning_effort: effort })),
    ...(endpoint.preset.id === 'zai' && tools.length > 0 && { tool_stream: true }),
    ...(isOpenRouter && isClaude(target) && { cache_control: { type: 'ephemeral' } }),
    ...(forbidCalls && tools.length > 0 && { tool_choice: 'none' }),
    ...(tools.length > 0 && { tools: tools.map(toolOf) }),
    messages: system ? [{ role: 'system', content: system }] : [],
  }
}

const toolOf = ({ name, description, parameters }: ToolSpec): object => ({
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
  const { field, ...rest } = (thinking?.native ?? {}) as ReasoningFields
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

export function encodeTurn(turn: Message[], target: Target): object[] {
  // A tool message holds text only, so the images follow the last result as user messages.
  const images: object[] = []
  return turn.flatMap((message, index) => {
    if (message.role === 'assistant') return assistantMessage(message.blocks, target)
    if (message.role === 'user') return userMessage(message.text, message.images)
    const id = idOf(message.callId, target)
    if (message.images?.length)
      images.push(userMessage(`From the result of ${id}:`, message.images))
    const result = { role: 'tool', tool_call_id: id, content: message.text }
    return turn[index + 1]?.role === 'tool' ? result : [result, ...images.splice(0)]
  })
}
