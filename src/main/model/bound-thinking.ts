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
 * has changed. Chat's plain reasoning must always go back.
 */
export function withoutBoundThinking(message: Message): Message {
  if (message.role !== 'assistant') return message
  const blocks =
    message.origin.dialect === 'chat'
      ? message.blocks.flatMap(unboundInChat)
      : message.blocks.filter((block) => block.type !== 'thinking')
  return { ...message, blocks }
}
