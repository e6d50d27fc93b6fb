import type { ImageType } from '../../../shared/models.ts'
import { UserError } from '../../../shared/phrase.ts'
import { changeDraft } from '../../state/composer.ts'
import { showError } from '../../ui/Toasts.tsx'

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/
const MAX_MEGABYTES = 30

async function attachOne(conversationId: string, file: File): Promise<void> {
  const { name, type, size } = file
  if (size > MAX_MEGABYTES * 1e6)
    throw new UserError('chat:composer.tooLarge', { name, limit: MAX_MEGABYTES })
  const bytes = await file.bytes().catch(() => {
    throw new UserError('chat:composer.unreadable', { name })
  })
  changeDraft(conversationId, ({ images, files }) =>
    IMAGE_TYPE.test(type)
      ? { images: [...images, { mediaType: type as ImageType, base64: bytes.toBase64() }] }
      : { files: [...files, { name, base64: bytes.toBase64() }] },
  )
}

/** Adds pasted, dropped or picked files to the draft. */
export async function attach(conversationId: string, files: Iterable<File>): Promise<void> {
  for (const file of Array.from(files)) await attachOne(conversationId, file).catch(showError)
}
