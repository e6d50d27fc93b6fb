// ripgrep reads UTF-8, and UTF-16 with a byte order mark. Any other text it gets as a UTF-8 copy.
import { isAscii, isUtf8 } from 'node:buffer'
import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
} from 'node:fs'
import { extname } from 'node:path'
import binaryExtensions from 'binary-extensions'
import { detectEncoding, encodingNamed, LEGACY_ENCODINGS } from '../../files/text/encoding.ts'
import { lineSeparator } from '../../files/text/lines.ts'
import { type TextFile, toTextFile } from '../../files/text/text.ts'

/** A larger file is not signed, and ripgrep converts it as it reads. */
const MAX_BYTES = 64 * 1024 * 1024
const HEAD = Buffer.alloc(1024)
const BINARY_EXTENSIONS = new Set(binaryExtensions)
// A pipe put in a file's place must not block, and a link must not be followed.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW

/** Bytes that UTF-8 never has in this order. */
const NOT_UTF8 = String.raw`(?:(?:^|[\x00-\x7f])[\x80-\xbf]|[\xc0\xc1\xf5-\xff]|[\xc2-\xf4](?:[^\x80-\xbf]|$)|[\xe0-\xf4][\x80-\xbf](?:[^\x80-\xbf]|$)|[\xc2-\xdf][\x80-\xbf]{2}|[\xe0-\xef][\x80-\xbf]{3})`
/** Without these, a pattern matches the same lines in any encoding that extends ASCII. */
const SEES_OTHER_SCRIPTS = /[^\0-\x7f]|^\.|[^\\](\\\\)*\.|\[\^|\\[^\Wdnrt]|\[:\^/

const escaped = (bytes: Uint8Array): string =>
  Buffer.from(bytes).toString('hex').replaceAll(/../g, '\\x$&')

async function spellingsOf(landmark: string): Promise<string[]> {
  const ascii = escaped(Buffer.from(landmark))
  if (isAscii(Buffer.from(landmark))) return [`${ascii}.*${NOT_UTF8}`, `${NOT_UTF8}.*${ascii}`]
  const encodings = await Promise.all(LEGACY_ENCODINGS.map((name) => encodingNamed(name)))
  return encodings.flatMap((encoding) => {
    const bytes = encoding.encode(landmark)
    return encoding.decode(bytes) === landmark ? escaped(bytes) : []
  })
}

/**
 * A second pattern, for the lines that might match the first once they are converted. With it, one
 * pass over a folder both searches the UTF-8 files and finds the others. Null if none is needed.
 */
export async function legacyProbe(pattern: string, landmarks: string[]): Promise<string | null> {
  if (!SEES_OTHER_SCRIPTS.test(pattern)) return null
  const spellings = (await Promise.all(landmarks.map(spellingsOf))).flat()
  if (landmarks.length === 0) spellings.push(NOT_UTF8)
  return spellings.length > 0 ? `(?i-u:${[...new Set(spellings)].join('|')})` : null
}

/** NULs and control characters, however the bytes are read. Such a file is spared the detector. */
function isPlainlyBinary(head: Buffer): boolean {
  if (!head.includes(0) || !/[\x01-\x08\x0e-\x1a]/.test(head.toString('latin1'))) return false
  return [head, Buffer.from(head).swap16()].every((wide) =>
    /\0|\p{Surrogate}(?!$)/u.test(wide.toString('utf16le')),
  )
}

/** A file with such a name and a NUL is not worth opening to see whether it is text after all. */
export const hasBinaryName = (path: string): boolean =>
  BINARY_EXTENSIONS.has(extname(path).slice(1).toLowerCase())

interface Content {
  /** With the line ends that ripgrep knows. */
  utf8: Buffer
  /** False if the file itself will do. */
  isConverted: boolean
  /** Another search may read the file in another encoding. */
  isDoubtful?: boolean
}

/** Where the encoding is in doubt, the words that are sought settle it. */
async function textWith({ bytes, text, encoding }: TextFile, landmarks: string[]): Promise<string> {
  const words = landmarks.filter((word) => !isAscii(Buffer.from(word)))
  const holdsOne = (reading: string) => words.some((word) => reading.includes(word))
  if (!encoding.isDoubtful || words.length === 0 || holdsOne(text)) return text
  for (const name of ['utf-8', ...LEGACY_ENCODINGS]) {
    const reading = (await encodingNamed(name)).decode(bytes)
    if (holdsOne(reading)) return reading
  }
  return text
}

/** The encoding of a file that is too large to hold, by its first lines outside ASCII. */
export async function encodingOfLarge(path: string, signal: AbortSignal): Promise<string> {
  const chunks: AsyncIterable<Buffer> = createReadStream(path, { highWaterMark: 1 << 20, signal })
  for await (const chunk of chunks) {
    if (isAscii(chunk) && !chunk.includes(0)) continue
    const encoding = await detectEncoding(
      chunk.subarray(0, chunk.lastIndexOf('\n') + 1 || undefined),
    )
    return encoding?.name ?? 'utf-8'
  }
  return 'utf-8'
}

/** A file's text, in the encoding that read_file would take it for. Throws if it cannot be read. */
export async function contentOf(
  path: string,
  landmarks: string[] = [],
): Promise<Content | 'binary' | 'large'> {
  const descriptor = openSync(path, OPEN_FLAGS)
  let bytes
  try {
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) return 'binary'
    const length = readSync(descriptor, HEAD, 0, HEAD.length, 0)
    if (isPlainlyBinary(HEAD.subarray(0, length & ~1))) return 'binary'
    if (stats.size > MAX_BYTES) return 'large'
    bytes = readFileSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
  if (isUtf8(bytes) && !bytes.includes(0) && (bytes.includes('\n') || !bytes.includes('\r'))) {
    return { utf8: bytes, isConverted: false }
  }
  const file = await toTextFile(bytes)
  if (!file) return 'binary'
  const text = await textWith(file, landmarks)
  const utf8 = Buffer.from(lineSeparator(text) === '\r' ? text.replaceAll('\r', '\n') : text)
  return { utf8, isConverted: true, isDoubtful: file.encoding.isDoubtful }
}
