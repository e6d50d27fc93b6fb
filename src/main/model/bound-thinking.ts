import type { Block } from '../../shared/models.ts'
import type { ReasoningFields } from './dialects/chat-request.ts'
import type { Message } from './model.ts'

function unboundInChat(block: Block): Block[] {
  if (block.type !== 'thinking') return [{ ...block, native: undefined }]
  const { encrypted_content: _, ...native } = (block.native ?? {}) as ReasoningFields
  const isSigned = native.reasoning_details?.some(({ signature, data }) => signature || data)
  return isSigned ? [] : [{ ...block, native }]
}

/**
 * Signed or encrypted thinking is bound to the request that it came in, and is rejected once that
 * has changed. In Chat that is known only of Claude, and Gemini demands its signatures back, so
 * others' stay until they are rejected. Chat's plain reasoning must always go back.
 */
export function withoutBoundThinking(message: Message, isRejected = false): Message {
  if (message.role !== 'assistant') return message
  const { blocks, origin } = message
  if (origin.dialect !== 'chat') {
    return { ...message, blocks: blocks.filter((block) => block.type !== 'thinking') }
  }
  const isBound = isRejected || /claude/i.test(origin.model)
  return isBound ? { ...message, blocks: blocks.flatMap(unboundInChat) } : message
}
