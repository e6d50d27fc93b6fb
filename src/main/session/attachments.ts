import { MAX_IMAGES, MAX_MESSAGE_LENGTH, type Outgoing } from '../../shared/api/conversation.ts'
import type { Image } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import { checkDocumentSize, convertDocument } from '../files/documents/documents.ts'
import { documentKindOf } from '../files/documents/kind.ts'
import { decodeText } from '../files/text/text.ts'

const WHOLE = {
  offset: 1,
  column: 1,
  limit: Infinity,
  room: MAX_MESSAGE_LENGTH,
  maxImages: MAX_IMAGES,
}

/** A file that came with a message, as the model gets it. A document may bring scans or plots. */
export async function readAttachment({
  name,
  base64,
}: NonNullable<Outgoing['files']>[number]): Promise<{
  name: string
  text: string
  images: Image[]
}> {
  const bytes = Buffer.from(base64, 'base64')
  const kind = documentKindOf(name, bytes)
  if (!kind) {
    if (bytes.length > MAX_MESSAGE_LENGTH) {
      throw new UserError('conversation:messageTooLong', { limit: MAX_MESSAGE_LENGTH })
    }
    const decoded = await decodeText(bytes)
    if (!decoded) throw new UserError('conversation:binaryAttachment', { name })
    return { name, text: decoded.text, images: [] }
  }
  checkDocumentSize(name, bytes.length)
  const shown = await convertDocument({ kind, name, bytes }, WHOLE)
  const { text, images, isWhole } =
    typeof shown === 'string'
      ? { text: shown, images: [], isWhole: shown.length <= WHOLE.room }
      : shown
  if (!isWhole) throw new UserError('documents:tooLongToAttach', { name, images: MAX_IMAGES })
  return { name, text, images }
}
