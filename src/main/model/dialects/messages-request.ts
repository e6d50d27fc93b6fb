import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  TextBlockParam,
} from '@anthropic-ai/sdk/resources/messages'
import type { Block, Image, ToolSpec } from '../../../shared/models.ts'
import { parseObject } from '../json.ts'
import type { Message, ModelRequest } from '../model.ts'
import { effortOf, isClaude, outputLimit, type Target } from '../target.ts'
import { COMMA, type Encoded, fitId, itemsOf } from './dialect.ts'

/** A thinking block's `native`: its signature, or all of a block that came encrypted. */
export type Seal = { signature: string } | { redacted: string }

const MODEST_OUTPUT = 8192
const BREAKPOINT = { type: 'ephemeral' } as const

const OPEN = {
  user: Buffer.from('{"role":"user","content":['),
  assistant: Buffer.from('{"role":"assistant","content":['),
}
const NEXT = Buffer.from(']},')
const MARK = Buffer.from(`,"cache_control":${JSON.stringify(BREAKPOINT)}}`)

export function settings(
  { system, tools, forbidCalls }: ModelRequest,
  target: Target,
): Omit<MessageCreateParamsStreaming, 'messages'> {
  const { facts, workarounds } = target
  const effort = effortOf(target)
  // The models that take an effort are those that think adaptively.
  const isAdaptive = facts.efforts ? facts.efforts.length > 0 : isClaude(target)
  return {
    model: facts.id,
    stream: true,
    max_tokens: workarounds.has('modest-output') ? MODEST_OUTPUT : outputLimit(target),
    ...(isAdaptive &&
      !workarounds.has('no-thinking') && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
    ...(forbidCalls && tools.length > 0 && { tool_choice: { type: 'none' } }),
    // Up here it marks the newest message without changing a byte of the history.
    ...(!workarounds.has('mark-last-block') && { cache_control: BREAKPOINT }),
    ...(system && { system: [{ type: 'text', text: system, cache_control: BREAKPOINT }] }),
  }
}

export const tool = ({ name, description, parameters }: ToolSpec): object => ({
  name,
  description,
  input_schema: parameters,
})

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
  const seal = block.native as Seal
  return 'redacted' in seal
    ? { type: 'redacted_thinking', data: seal.redacted }
    : { type: 'thinking', thinking: block.text, signature: seal.signature }
}

function blocksOf(message: Message): ContentBlockParam[] {
  if (message.role === 'assistant') return message.blocks.map(replyBlock)
  const { text, images } = message
  if (message.role === 'user') return contentOf(text, images)
  return [
    {
      type: 'tool_result',
      tool_use_id: fitId(message.callId),
      content: images?.length ? contentOf(text, images) : text,
      ...(message.isError && { is_error: true }),
    },
  ]
}

export const encode = (message: Message): Encoded => ({
  role: message.role,
  items: itemsOf(blocksOf(message)),
})

/** Tool results and the person's messages that follow each other make one turn. */
export function history(messages: Encoded[], _: ModelRequest, target: Target): Buffer[] {
  const parts: Buffer[] = [Buffer.from('"messages":[')]
  let open: Buffer | undefined
  for (const message of messages) {
    const opening = message.role === 'assistant' ? OPEN.assistant : OPEN.user
    if (opening === open) parts.push(COMMA)
    else if (open) parts.push(NEXT, opening)
    else parts.push(opening)
    open = opening
    const isMarked = message === messages.at(-1) && target.workarounds.has('mark-last-block')
    if (isMarked) parts.push(message.items.subarray(0, -1), MARK)
    else parts.push(message.items)
  }
  parts.push(Buffer.from(open ? ']}]' : ']'))
  return parts
}
