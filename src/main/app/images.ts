import { nativeImage } from 'electron'
import type { Image } from '../../shared/models.ts'

/** Claude's limit once a request holds many images. Scaling later would rewrite the history. */
const MAX_SIDE = 2000
const MAX_BASE64_LENGTH = 5_000_000
const JPEG_QUALITY = 85

/** An image that every provider takes, since one that is refused would spoil all later requests. */
export async function fitImage(image: Image): Promise<Image> {
  const bytes = Buffer.from(image.base64, 'base64')
  const { imageSize } = await import('image-size')
  const { width, height } = imageSize(bytes)
  const scale = Math.min(1, MAX_SIDE / Math.max(width, height))
  if (scale === 1 && image.base64.length <= MAX_BASE64_LENGTH) return image

  const decoded = nativeImage.createFromBuffer(bytes)
  if (decoded.isEmpty()) {
    throw new Error(
      `The image is too large (${width}x${height}), and only PNG and JPEG can be scaled.`,
    )
  }
  const scaled = decoded.resize({
    width: Math.max(1, Math.floor(width * scale)),
    height: Math.max(1, Math.floor(height * scale)),
  })
  const png = image.mediaType === 'image/png' ? scaled.toPNG().toString('base64') : undefined
  return png && png.length <= MAX_BASE64_LENGTH
    ? { mediaType: 'image/png', base64: png }
    : { mediaType: 'image/jpeg', base64: scaled.toJPEG(JPEG_QUALITY).toString('base64') }
}
