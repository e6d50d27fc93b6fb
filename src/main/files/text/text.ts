import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { setImmediate } from 'node:timers/promises'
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
/** These fit a few characters of a common encoding too well, so they need more to go on. */
const RARE = ['euc-jp', 'cp949', 'windows-1251']
export const LEGACY_ENCODINGS = [...COMMON, ...RARE]
const RARE_NEEDS_BYTES = 13
/** The detector rules out Shift JIS for a phrase without kanji. No other encoding has such runs. */
const KANA = /(?:[\x82\x83][@-\xf1]){4}/
const FOREIGN_WORD = /[a-z]{0,20}(?:[\x81-\xfe][\d@-\xff][a-z]{0,20})+/gi
const FOUR_BYTE_CHARACTER = /[\x81-\xfe]\d[\x81-\xfe]\d/
/** As in git, only NULs this near the start make a file binary. */
const HEAD_BYTES = 8000
const SAMPLE_BYTES = 64 * 1024
/** How many bytes or characters are converted between two turns of the event loop. */
export const PIECE_SIZE = 1024 * 1024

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

function isMostlyUtf8(bytes: Buffer): boolean {
  const text = bytes.toString()
  return text.replace(/[\0-\x7f]+/g, '').length > 2 * countOf(text, '\ufffd')
}

async function detectLegacy(bytes: Buffer): Promise<Encoding> {
  const start = Math.max(0, bytes.toString('latin1').search(/[\x80-\xff]/) - 20)
  const part = bytes.subarray(start, start + SAMPLE_BYTES)
  if (isMostlyUtf8(part)) return UTF8
  // The detector's models are of prose: code and repetition mislead it, so it gets each word once.
  const words = `${[...new Set(part.toString('latin1').match(FOREIGN_WORD))].join('\n')}\n`
  if (KANA.test(words)) return load('cp932')
  const candidates = words.length < RARE_NEEDS_BYTES ? COMMON : LEGACY_ENCODINGS
  const name = (await guess(Buffer.from(words, 'latin1'), candidates)) ?? 'windows-1252'
  // The detector names supersets, whose extra characters the file's other readers would not know.
  if (name === 'gb18030' && !FOUR_BYTE_CHARACTER.test(words)) return load('gbk')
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

/** Decodes a piece at a time, so that a large file does not hold up the thread. */
export async function decodeBody(bytes: Buffer, encoding: Encoding): Promise<string> {
  const body = bytes.subarray(encoding.bomLength)
  if (body.length <= PIECE_SIZE) return encoding.decode(body)
  const decoder = encoding.decoder()
  let text = ''
  for (let at = 0; at < body.length; at += PIECE_SIZE) {
    text += decoder.write(body.subarray(at, at + PIECE_SIZE))
    await setImmediate()
  }
  return text + (decoder.end() ?? '')
}

export async function toTextFile(bytes: Buffer): Promise<TextFile | null> {
  const encoding = await detectEncoding(bytes)
  return encoding && { bytes, encoding, text: await decodeBody(bytes, encoding) }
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
