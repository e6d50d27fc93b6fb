import { hash } from 'node:crypto'
import type { Block, Image, ToolCall, ToolSpec } from '../../../shared/models.ts'
import { wireName } from '../catalog.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, isClaude, isMistral, outputLimit, type Target } from '../target.ts'
import { argumentsOf, dataUrl, fitId } from './dialect.ts'

/** A thinking block's `native`: the field that its text came in, and what came with it. */
export interface ReasoningFields {
  field?: 'reasoning_content' | 'reasoning'
  /** Where it came inside the content: between `<think>` tags, or as Mistral's parts. */
  inContent?: 'tags' | 'parts'
  reasoning_details?: Record<string, unknown>[]
  encrypted_content?: string
}

/** A call's `native`. Gemini keeps its thought signature here. */
export interface CallFields {
  extra_content?: object
}

/** What Google documents for a call that Gemini did not make. */
const STAND_IN_SIGNATURE: CallFields = {
  extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
}

/** Mistral's models and templates take no user message straight after a result. */
const BETWEEN_RESULT_AND_USER = { role: 'assistant', content: 'Noted.' }

/** Kimi's models rely on ids such as `functions.bash:0`, which Claude and GPT do not take. */
function idOf(id: string, target: Target): string {
  if (isMistral(target) || target.workarounds.has('short-ids')) {
    return /^[a-z\d]{9}$/i.test(id) ? id : hash('sha256', id).slice(0, 9)
  }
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
  const isNewer = id === 'openai' || id === 'azure' || workarounds.has('max-completion-tokens')
  return { [isNewer ? 'max_completion_tokens' : 'max_tokens']: outputLimit(target) }
}

export function body({ system, tools, forbidCalls }: ModelRequest, target: Target): object {
  const { endpoint, facts, workarounds } = target
  const isOpenRouter = endpoint.preset.id === 'openrouter'
  // In this dialect, OpenAI's newer models take tools only with their reasoning off.
  const effort = workarounds.has('effort-none') ? 'none' : effortOf(target)
  // Mistral sends the counts unasked, and rejects fields that it does not know.
  const asksForUsage = endpoint.preset.id !== 'mistral' && !workarounds.has('no-usage')
  return {
    model: wireName(facts.id),
    stream: true,
    ...(asksForUsage && { stream_options: { include_usage: true } }),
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

interface Said {
  text: string
  images?: Image[]
}

/** One message for all that is said in a row, since many chat templates take no two. */
function userMessage(said: Said[]): object {
  if (said.every(({ images }) => !images?.length)) {
    return { role: 'user', content: said.map(({ text }) => text).join('\n\n') }
  }
  const content = said.flatMap(({ text, images = [] }) => [
    ...(text ? [{ type: 'text', text }] : []),
    ...images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } })),
  ])
  return { role: 'user', content }
}

/** The reply's text, with its reasoning in the place that it came in. */
function contentOf(blocks: Block[], { endpoint, facts, workarounds }: Target): object {
  const text = blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n')
  if (workarounds.has('no-reasoning-back')) return { content: text || null }
  const isRequired =
    workarounds.has('always-reasoning') ||
    ['deepseek', 'kimi'].includes(endpoint.preset.id) ||
    (endpoint.preset.id === 'custom' && /^(deepseek|kimi)/i.test(facts.id))
  const thinking = blocks.find((block) => block.type === 'thinking')
  const { field, inContent, ...rest } = (thinking?.native ?? {}) as ReasoningFields
  const parts = (words?: string) => (words ? [{ type: 'text', text: words }] : [])
  return {
    content: text || null,
    ...(inContent === 'tags' && { content: `<think>${thinking?.text}</think>\n\n${text}` }),
    ...(inContent === 'parts' && {
      content: [{ type: 'thinking', thinking: parts(thinking?.text) }, ...parts(text)],
    }),
    ...(isRequired && { reasoning_content: '' }),
    ...(field && { [field]: thinking?.text }),
    ...rest,
  }
}

function callOf(call: ToolCall, isFirst: boolean, target: Target): object {
  // Gemini signs only the first call of a reply, and rejects a reply without that signature.
  const isGemini =
    target.endpoint.preset.id === 'gemini' || target.workarounds.has('stand-in-signature')
  return {
    id: idOf(call.id, target),
    type: 'function',
    function: { name: call.name, arguments: argumentsOf(call) },
    ...(isFirst && isGemini && STAND_IN_SIGNATURE),
    ...(call.native as CallFields | undefined),
  }
}

function assistantMessage(blocks: Block[], target: Target): object {
  const calls = blocks
    .filter((block) => block.type === 'call')
    .map((call, index) => callOf(call, index === 0, target))
  return {
    role: 'assistant',
    ...contentOf(blocks, target),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

export function encodeTurn(turn: Message[], target: Target): object[] {
  const blocks = turn.flatMap((message) => (message.role === 'assistant' ? message.blocks : []))
  if (blocks.length > 0) return [assistantMessage(blocks, target)]

  const results: object[] = []
  const said: Said[] = []
  for (const message of turn) {
    if (message.role === 'user') said.push(message)
    if (message.role !== 'tool') continue
    const { callId, text, images } = message
    const id = idOf(callId, target)
    results.push({ role: 'tool', tool_call_id: id, content: text })
    // A tool message holds text only, so its images follow the last result.
    if (images?.length) said.push({ text: `From the result of ${id}:`, images })
  }
  if (said.length === 0) return results
  const mustAlternate = isMistral(target) || target.workarounds.has('alternate-roles')
  const between = mustAlternate && results.length > 0 ? [BETWEEN_RESULT_AND_USER] : []
  return [...results, ...between, userMessage(said)]
}
