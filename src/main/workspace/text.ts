import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { countOf } from './lines.ts'

export interface Encoding {
  name: string
  /** The length of the byte order mark that the file begins with, which is no part of its text. */
  bomLength: number
  decode(bytes: Buffer): string
  encode(text: string): Buffer
  /** For bytes that come in pieces. */
  decoder(): { write(bytes: Buffer): string; end(): string | undefined }
}

export const UTF8: Encoding = {
  name: 'utf-8',
  bomLength: 0,
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
  decoder: () => new StringDecoder(),
}

const BOMS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' }
const WIDE = ['utf-16le', 'utf-16be']
const COMMON = ['gb18030', 'big5', 'cp932', 'windows-1252']
/** These fit a short word of a common encoding too well, so they need a long one. */
const RARE = ['euc-jp', 'cp949', 'windows-1251']
const HIGH_BYTE = /[\x80-\xff]/
const LONG_WORD = /[\x80-\xff]{5}/
const DOUBLE_BYTE_CHARACTER = /[\x81-\xfe][\x30-\x39\x40-\xfe]/g
const FOUR_BYTE_CHARACTER = /[\x81-\xfe]\d[\x81-\xfe]\d/
/** As in git, only NULs this near the start make a file binary. */
const HEAD_BYTES = 8000
const SAMPLE_BYTES = 64 * 1024

async function load(name: string, bomLength = 0): Promise<Encoding> {
  if (name === UTF8.name) return { ...UTF8, bomLength }
  const { default: iconv } = await import('iconv-lite')
  if (!iconv.encodingExists(name)) return UTF8
  return {
    name,
    bomLength,
    decode: (bytes) => iconv.decode(bytes, name, { stripBOM: false }),
    encode: (text) => Buffer.from(iconv.encode(text, name)),
    decoder: () => iconv.getDecoder(name, { stripBOM: false }),
  }
}

async function guess(sample: Buffer, detectEncodings: string[]): Promise<string | undefined> {
  const { detect } = await import('jschardet')
  return detect(sample, { detectEncodings }).encoding?.toLowerCase().replace('16-', '16')
}

/** Each word that is not ASCII, once. Pages of code or of one repeated line mislead the detector. */
function foreignWords(bytes: Buffer): string[] {
  const raw = bytes.toString('latin1')
  const start = Math.max(0, raw.search(HIGH_BYTE) - 20)
  const words = new Set(raw.slice(start, start + SAMPLE_BYTES).split(/[\t-\r -/]+/))
  return [...words].filter((word) => HIGH_BYTE.test(word))
}

/** One character cut in half would make the detector rule out every double-byte encoding. */
function withoutCutWords(words: string[]): string[] {
  const whole = words.filter((word) => !HIGH_BYTE.test(word.replace(DOUBLE_BYTE_CHARACTER, '')))
  return whole.length * 2 >= words.length ? whole : words
}

function isDamagedUtf8(words: string[]): boolean {
  const text = Buffer.from(words.join(' '), 'latin1').toString()
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0
  return count(/[^\0-\x7f\ufffd]/g) > count(/\ufffd/g)
}

async function detectLegacy(bytes: Buffer): Promise<Encoding> {
  const words = foreignWords(bytes)
  if (isDamagedUtf8(words)) return UTF8
  const sample = `${withoutCutWords(words).join(' ')} `
  const candidates = LONG_WORD.test(sample) ? [...COMMON, ...RARE] : COMMON
  const name = (await guess(Buffer.from(sample, 'latin1'), candidates)) ?? 'windows-1252'
  // The detector names supersets, whose extra characters the file's other readers would not know.
  if (name === 'gb18030' && !FOUR_BYTE_CHARACTER.test(sample)) return load('gbk')
  return load(name === 'big5' ? 'cp950' : name)
}

/** Source code and logs can hold the odd NUL, but neither many nor other control characters. */
function hasOnlyStrayNuls(head: Buffer): boolean {
  const raw = head.toString('latin1')
  return countOf(raw, '\0') * 20 < raw.length && !/[\x01-\x08\x0e-\x1a]/.test(raw)
}

/** The encoding of a file that begins with these bytes, or null if it is binary. */
export async function detectEncoding(bytes: Buffer): Promise<Encoding | null> {
  const head = bytes.subarray(0, HEAD_BYTES)
  const bom = Object.entries(BOMS).find(([hex]) => head.toString('hex', 0, 3).startsWith(hex))
  if (!bom && !head.includes(0)) {
    if (isUtf8(bytes)) return UTF8
    return head.toString('latin1', 0, 5) === '%PDF-' ? null : detectLegacy(bytes)
  }
  if (!bom && hasOnlyStrayNuls(head) && isUtf8(bytes)) return UTF8
  const name = bom ? bom[1] : await guess(head, WIDE)
  if (!name || (!bom && !WIDE.includes(name))) return null
  const encoding = await load(name, bom ? bom[0].length / 2 : 0)
  return encoding.decode(head).includes('\0') ? null : encoding
}

/** A file's bytes with the text that they hold, line ends as they are. */
export interface TextFile {
  bytes: Buffer
  text: string
  encoding: Encoding
}

export async function toTextFile(bytes: Buffer): Promise<TextFile | null> {
  const encoding = await detectEncoding(bytes)
  return encoding && { bytes, encoding, text: encoding.decode(bytes.subarray(encoding.bomLength)) }
}

/** The text of a person's file, without its byte order mark, or null if it is binary. */
export async function decodeText(
  bytes: Buffer,
): Promise<{ text: string; encoding: string } | null> {
  const file = await toTextFile(bytes)
  return file && { text: file.text, encoding: file.encoding.name }
}

/** What a new file starts from. */
export const EMPTY_FILE: TextFile = { bytes: Buffer.alloc(0), text: '', encoding: UTF8 }
