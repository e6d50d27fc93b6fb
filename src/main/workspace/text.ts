import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'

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
const LEGACY = ['gb18030', 'big5', 'cp932', 'euc-jp', 'cp949', 'windows-1252', 'windows-1251']
/** As in git, a NUL this near the start makes a file binary. */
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

/** The words that are not ASCII. Among pages of code, the detector would overlook them. */
function foreignWords(bytes: Buffer): Buffer {
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 20)
  const words = bytes.toString('latin1', start, start + SAMPLE_BYTES).split(/[\t-\r -/]+/)
  return Buffer.from(`${words.filter((word) => /[\x80-\xff]/.test(word)).join(' ')} `, 'latin1')
}

function isDamagedUtf8(sample: Buffer): boolean {
  const text = sample.toString()
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0
  return count(/[^\0-\x7f\ufffd]/g) > count(/\ufffd/g)
}

async function detectLegacy(bytes: Buffer): Promise<Encoding> {
  const sample = foreignWords(bytes)
  if (isDamagedUtf8(sample)) return UTF8
  const name = (await guess(sample, LEGACY)) ?? 'windows-1252'
  // The detector names supersets, whose extra characters the file's other readers would not know.
  if (name === 'big5') return load('cp950')
  const encoding = await load(name)
  if (name !== 'gb18030') return encoding
  const gbk = await load('gbk')
  return gbk.decode(sample) === encoding.decode(sample) ? gbk : encoding
}

/** The encoding of a file that begins with these bytes, or null if it is binary. */
export async function detectEncoding(bytes: Buffer): Promise<Encoding | null> {
  const head = bytes.subarray(0, HEAD_BYTES)
  const bom = Object.entries(BOMS).find(([hex]) => head.toString('hex', 0, 3).startsWith(hex))
  if (!bom && !head.includes(0)) {
    if (isUtf8(bytes)) return UTF8
    return head.toString('latin1', 0, 5) === '%PDF-' ? null : detectLegacy(bytes)
  }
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
