import type { Block } from '../../shared/models.ts'
import type { Message } from './model.ts'
import { isOwnReply, type Target } from './target.ts'

const IMAGE_LEFT_OUT = '[An image was left out here, because this model cannot take it.]'
const BLANK = { user: '(empty message)', tool: '(no output)' }

const isBlank = (text: string) => !/\S/.test(text)

function sendableBlocks(blocks: Block[], isOwn: boolean): Block[] {
  const kept = blocks.flatMap((given): Block[] => {
    const block = isOwn ? given : { ...given, native: undefined }
    if (block.type === 'text') return isBlank(block.text) ? [] : [block]
    if (block.type === 'thinking') return block.native ? [block] : []
    return [{ ...block, name: block.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed' }]
  })
  // Providers reject thinking that leads to nothing.
  return kept.slice(0, kept.findLastIndex((block) => block.type !== 'thinking') + 1)
}

/**
 * The message without what any dialect rejects: blank text, unsigned or foreign thinking, and
 * images that the model cannot take. Null if nothing is left of it.
 */
export function sendable(message: Message, target: Target, keepsImages: boolean): Message | null {
  if (message.role === 'assistant') {
    const blocks = sendableBlocks(message.blocks, isOwnReply(message.origin, target))
    return blocks.length > 0 ? { ...message, blocks } : null
  }
  const text = isBlank(message.text) ? '' : message.text
  if (!message.images?.length) return { ...message, text: text || BLANK[message.role] }
  if (keepsImages) return { ...message, text: message.role === 'tool' ? text || '(image)' : text }
  return { ...message, text: `${text}\n${IMAGE_LEFT_OUT}`.trimStart(), images: undefined }
}
