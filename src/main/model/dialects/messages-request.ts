import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  TextBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages'
import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import { wireName } from '../catalog.ts'
import { parseObject } from '../json.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, isClaude, outputLimit, type Target } from '../target.ts'
import { fitId } from './dialect.ts'

/** A thinking block's `native`: its signature, or all of a block that came encrypted. */
export type ThinkingProof = { signature: string } | { redacted: string }

const SMALL_OUTPUT = 8192
const CACHE_MARKER = { type: 'ephemeral' } as const

const toolOf = ({ name, description, parameters }: ToolSpec, isEager: boolean): Tool => ({
  name,
  description,
  input_schema: parameters as Tool.InputSchema,
  ...(isEager && { eager_input_streaming: true }),
})

export function body(
  { system, tools, forbidCalls }: ModelRequest,
  target: Target,
): MessageCreateParamsStreaming {
  const { facts, workarounds } = target
  const effort = effortOf(target)
  // The models that take an effort are those that think adaptively.
  const isAdaptive = facts.efforts ? facts.efforts.length > 0 : isClaude(target)
  // Otherwise Claude holds back each argument until it is whole, and is silent for a long file.
  const isEager = isClaude(target) && !workarounds.has('no-eager-input')
  return {
    model: wireName(facts.id),
    stream: true,
    max_tokens: workarounds.has('small-output') ? SMALL_OUTPUT : outputLimit(target),
    ...(isAdaptive &&
      !workarounds.has('no-thinking') && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
    ...(forbidCalls && tools.length > 0 && { tool_choice: { type: 'none' } }),
    // At the top level it marks the newest message, and the history itself stays the same.
    ...(!workarounds.has('mark-last-block') && { cache_control: CACHE_MARKER }),
    ...(system && { system: [{ type: 'text', text: system, cache_control: CACHE_MARKER }] }),
    ...(tools.length > 0 && { tools: tools.map((tool) => toolOf(tool, isEager)) }),
    messages: [],
  }
}

function contentOf(text: string, images: Image[] = []): (TextBlockParam | ImageBlockParam)[] {
  const pictures = images.map(({ mediaType, base64 }): ImageBlockParam => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: base64 },
  }))
  return text ? [...pictures, { type: 'text', text }] : pictures
}

function replyBlock(block: Block): ContentBlockParam {
  if (block.type === 'text') return { type: 'text', text: block.text }
  if (block.type === 'call') {
    const input = parseObject(block.arguments) ?? {}
    return { type: 'tool_use', id: fitId(block.id), name: block.name, input }
  }
  const proof = block.native as ThinkingProof
  return 'redacted' in proof
    ? { type: 'redacted_thinking', data: proof.redacted }
    : { type: 'thinking', thinking: block.text, signature: proof.signature }
}

function blocksOf(message: Message): ContentBlockParam[] {
  if (message.role === 'assistant') return message.blocks.map(replyBlock)
  const { text, images } = message
  if (message.role === 'user') return contentOf(text, images)
  const result = { type: 'tool_result', tool_use_id: fitId(message.callId) } as const
  if (!images?.length)
    return [{ ...result, content: text, ...(message.isError && { is_error: true }) }]
  // Claude refuses a picture in a result that is marked as an error.
  return [{ ...result, content: contentOf(message.isError ? `Failed: ${text}` : text, images) }]
}

export function encodeTurn(turn: Message[], _: Target, isMarked: boolean): MessageParam[] {
  const content = turn.flatMap(blocksOf)
  if (isMarked) Object.assign(content.at(-1) ?? {}, { cache_control: CACHE_MARKER })
  return [{ role: turn[0]?.role === 'assistant' ? 'assistant' : 'user', content }]
}
