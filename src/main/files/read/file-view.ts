import { constants } from 'node:fs'
import { open } from 'node:fs/promises'
import { extname } from 'node:path'
import type { FileView } from '../../../shared/files.ts'
import { codeOf, UserError } from '../../../shared/phrase.ts'
import type { ResolvedPath } from '../paths.ts'
import { decodeText } from '../text/text.ts'

const MAX_TEXT_BYTES = 8 * 1024 * 1024
const MAX_IMAGE_BYTES = 32 * 1024 * 1024

const IMAGE_TYPES: Record<string, string> = {
  '.avif': 'image/avif',
  '.bmp': 'image/bmp',
  '.gif': 'image/gif',
  '.ico': 'image/x-icon',
  '.jpeg': 'image/jpeg',
  '.jpg': 'image/jpeg',
  '.png': 'image/png',
  '.webp': 'image/webp',
}

async function readStart({ real, display }: ResolvedPath, limit: number) {
  await using file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK).catch((cause) => {
    const key = codeOf(cause) === 'ENOENT' ? 'files:missing' : 'files:unreadable'
    throw new UserError(key, { path: display }, { cause })
  })
  const stats = await file.stat()
  if (!stats.isFile()) throw new UserError('files:notFile', { path: display })
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(stats.size, limit)))
  return { bytes: buffer.subarray(0, bytesRead), size: stats.size }
}

/** A file as the viewer shows it. Of a very large text, that is the beginning. */
export async function viewFile(path: ResolvedPath): Promise<FileView> {
  const imageType = IMAGE_TYPES[extname(path.real).toLowerCase()]
  const limit = imageType ? MAX_IMAGE_BYTES : MAX_TEXT_BYTES
  const { bytes, size } = await readStart(path, limit)
  const isCut = size > limit
  const file = { size, realPath: path.display }
  if (imageType) {
    if (isCut) return { kind: 'binary', ...file }
    return { kind: 'image', ...file, url: `data:${imageType};base64,${bytes.toString('base64')}` }
  }
  const end = isCut ? bytes.lastIndexOf(0x0a) + 1 || bytes.length : bytes.length
  const decoded = await decodeText(bytes.subarray(0, end))
  return decoded ? { kind: 'text', ...file, isCut, ...decoded } : { kind: 'binary', ...file }
}
