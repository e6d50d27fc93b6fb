import { randomUUID } from 'node:crypto'
import { MAX_IMAGES, MAX_MESSAGE_LENGTH, type Outgoing } from '../../shared/api/conversation.ts'
import type { PersonMessage } from '../../shared/log.ts'
import { UserError } from '../../shared/phrase.ts'
import { shorten } from '../../shared/text.ts'
import { decodeText } from '../files/text/text.ts'
import type { EngineServices } from './engine-services.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'

const TITLE_LENGTH = 60

async function attachedText({ name, base64 }: NonNullable<Outgoing['files']>[number]) {
  const decoded = await decodeText(Buffer.from(base64, 'base64'))
  if (!decoded) throw new UserError('conversation:binaryAttachment', { name })
  return { name, text: decoded.text }
}

/** Checks what the person sent, and makes of it the message that is saved. */
export async function messageFrom(
  outgoing: Outgoing,
  owner: ConversationFiles,
  fitImage: EngineServices['fitImage'],
): Promise<PersonMessage> {
  const { text, images = [], files = [] } = outgoing
  const length = files.reduce(
    (total, file) => total + Buffer.byteLength(file.base64, 'base64'),
    text.length,
  )
  if (length > MAX_MESSAGE_LENGTH)
    throw new UserError('conversation:messageTooLong', { limit: MAX_MESSAGE_LENGTH })
  if (images.length > MAX_IMAGES)
    throw new UserError('conversation:tooManyImages', { limit: MAX_IMAGES })
  if (!text.trim() && images.length + files.length === 0)
    throw new UserError('conversation:emptyMessage')

  return {
    id: randomUUID(),
    text,
    ...(files.length > 0 && { files: await Promise.all(files.map(attachedText)) }),
    ...(images.length > 0 && {
      images: (await Promise.all(images.map(fitImage))).map((image) => owner.storeImage(image)),
    }),
  }
}

export function titleFrom({ text, files }: PersonMessage): string {
  const line = (text.trim() || (files?.[0]?.name ?? '')).split(/\r?\n/, 1)[0] ?? ''
  return shorten(line, TITLE_LENGTH)
}
