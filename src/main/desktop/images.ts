import { type NativeImage, nativeImage } from 'electron'
import { type Image, imageType } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'

/** Claude's limit once a request holds many images. Scaling later would change the history. */
const MAX_SIDE = 2000
/** Claude's limit otherwise, for the formats that Electron cannot scale. */
const MAX_UNSCALED_SIDE = 8000
/** Five megabytes in base64. */
const MAX_BYTES = 3_750_000
/** Above what a phone's camera makes. Decoding holds the main thread. */
const MAX_PIXELS = 70_000_000

/** Clockwise, by EXIF orientation. */
const QUARTER_TURNS: Record<number, number> = { 3: 2, 6: 1, 8: 3 }

/** The person is shown the phrase; a tool's result gives the model the message. */
const unreadable = () =>
  Object.assign(new UserError('providers:error.imageUnreadable'), {
    message: 'The image is damaged, or is not PNG, JPEG, GIF or WebP.',
  })
const tooLarge = (width: number, height: number) =>
  Object.assign(new UserError('providers:error.imageTooLarge', { width, height }), {
    message: `The image is too large to send (${width}x${height}). Make a smaller PNG or JPEG copy.`,
  })

async function describe(bytes: Buffer) {
  const { imageSize } = await import('image-size')
  try {
    const { type, ...size } = imageSize(bytes)
    return { ...size, mediaType: imageType.parse(`image/${type === 'jpg' ? 'jpeg' : type}`) }
  } catch {
    throw unreadable()
  }
}

function turned(picture: NativeImage, quarters: number): NativeImage {
  if (quarters === 0) return picture
  const { width, height } = picture.getSize()
  const from = new Uint32Array(new Uint8Array(picture.toBitmap()).buffer)
  const to = new Uint32Array(from.length)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) to[x * height + height - 1 - y] = from[y * width + x] ?? 0
  }
  const size = { width: height, height: width }
  return turned(nativeImage.createFromBitmap(Buffer.from(to.buffer), size), quarters - 1)
}

function encode(picture: NativeImage, prefersPng: boolean): Image {
  const png = prefersPng ? picture.toPNG() : undefined
  if (png && png.length <= MAX_BYTES) {
    return { mediaType: 'image/png', base64: png.toString('base64') }
  }
  return { mediaType: 'image/jpeg', base64: picture.toJPEG(80).toString('base64') }
}

/** The image within every provider's limits, under the media type that its bytes really have. */
export async function fitImage({ base64 }: Image): Promise<Image> {
  const bytes = Buffer.from(base64, 'base64')
  const { width, height, mediaType, orientation = 1 } = await describe(bytes)
  const longest = Math.max(width, height)
  const fitsIn = (side: number) => bytes.length <= MAX_BYTES && longest <= side
  const canScale = mediaType === 'image/png' || mediaType === 'image/jpeg'
  if (canScale ? width * height > MAX_PIXELS : !fitsIn(MAX_UNSCALED_SIDE)) {
    throw tooLarge(width, height)
  }
  if (!canScale) return { mediaType, base64 }
  // Even one that fits is decoded: a damaged image would be refused in every later request.
  const picture = nativeImage.createFromBuffer(bytes)
  if (picture.isEmpty()) throw unreadable()
  if (fitsIn(MAX_SIDE)) return { mediaType, base64 }
  const scaled = (side: number) => Math.ceil((side * MAX_SIDE) / Math.max(longest, MAX_SIDE))
  const resized = picture.resize({ width: scaled(width), height: scaled(height), quality: 'good' })
  // Encoding anew loses the tag that tells a viewer which way is up.
  return encode(turned(resized, QUARTER_TURNS[orientation] ?? 0), mediaType === 'image/png')
}
