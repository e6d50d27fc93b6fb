import { randomUUID } from 'node:crypto'
import { MAX_IMAGES, MAX_MESSAGE_LENGTH, type Outgoing } from '../../shared/api/conversation.ts'
import type { PersonMessage } from '../../shared/log.ts'
import { UserError } from '../../shared/phrase.ts'
import { readAttachment } from './attachments.ts'
import type { EngineServices } from './engine-services.ts'
import type { ConversationFiles } from '../log/conversation-files.ts'

/** Checks what the person sent, and makes of it the message that is saved. */
export async function messageFrom(
  outgoing: Outgoing,
  owner: ConversationFiles,
  fitImage: EngineServices['fitImage'],
): Promise<PersonMessage> {
  const { text } = outgoing
  const attached = await Promise.all((outgoing.files ?? []).map(readAttachment))
  const files = attached.map((file) => ({ name: file.name, text: file.text }))
  const images = [...attached.flatMap((file) => file.images), ...(outgoing.images ?? [])]
  const length = files.reduce((total, file) => total + file.text.length, text.length)
  if (length > MAX_MESSAGE_LENGTH)
    throw new UserError('conversation:messageTooLong', { limit: MAX_MESSAGE_LENGTH })
  if (images.length > MAX_IMAGES)
    throw new UserError('conversation:tooManyImages', { limit: MAX_IMAGES })
  if (!text.trim() && images.length + files.length === 0)
    throw new UserError('conversation:emptyMessage')

  return {
    id: randomUUID(),
    text,
    ...(files.length > 0 && { files }),
    ...(images.length > 0 && {
      images: (await Promise.all(images.map(fitImage))).map((image) => owner.storeImage(image)),
    }),
  }
}
