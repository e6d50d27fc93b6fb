import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { countOf } from './lines.ts'

export interface Encoding {
  name: string
  /** The length of the byte order mark that the file begins with, which is no part of its text. */
  bomLength: number
  /** Only a guess: the file may well be in another encoding. */
  isDoubtful?: boolean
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
const CODE_PAGES = [1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 1258, 874].map(
  (page) => `windows-${page}`,
)
const DETECTED = ['gb18030', 'big5', 'cp932', 'euc-jp', 'cp949', ...CODE_PAGES]
/** Of those that read a file alike, the first is taken: other programs may not know a superset. */
export const LEGACY_ENCODINGS = [
  ...'gbk gb18030 big5 big5-hkscs shift_jis euc-jp euc-kr'.split(' '),
  ...CODE_PAGES,
]
/** Chosen on translated messages in 18 languages: paragraphs reach both, and wrong guesses do not. */
const SURE_CONFIDENCE = 0.12
const SURE_LEAD = 0.022
/** For the other encodings, the detector is sometimes confident of a few words and wrong. */
const TOLD_BY_FEW_WORDS = /gb|big5|932/i
const FEW_WORDS_BYTES = 100
/** In a file that is not UTF-8, the sign that it has two encodings already. */
const UTF8_WORD = /[\u0800-\ufffc]{4}/
/** As in git, only NULs this near the start make a file binary. */
const HEAD_BYTES = 8000
const SAMPLE_BYTES = 64 * 1024
/** Half a character at the end of a line, which would rule out the true encoding. */
const CUT_CHARACTER = /(?<![\x80-\xff])((?:[\x80-\xff]{2})+)[\x80-\xff]$/

/** Takes any common spelling of the name. */
export async function encodingNamed(spelling: string, bomLength = 0): Promise<Encoding> {
  const name = spelling.toLowerCase().replace(/^utf[-_]?(\d+)[-_]?/, 'utf-$1')
  if (name === UTF8.name) return { ...UTF8, bomLength }
  if (name === 'utf-16') return encodingNamed('utf-16le', bomLength)
  const { default: iconv } = await import('iconv-lite')
  const codec = name === 'big5' ? 'cp950' : name
  if (!iconv.encodingExists(codec) || /^(hex|base64|utf-7|utf-32)/.test(name)) {
    throw new Error(
      `Unknown encoding "${spelling}". Try utf-8, gbk, big5, shift_jis or windows-1252.`,
    )
  }
  return {
    name,
    bomLength,
    decode: (bytes) => iconv.decode(bytes, codec, { stripBOM: false }),
    encode: (text) => Buffer.from(iconv.encode(text, codec)),
    decoder: () => iconv.getDecoder(codec, { stripBOM: false }),
  }
}

async function guesses(sample: Buffer, detectEncodings: string[]) {
  const { detectAll } = await import('jschardet')
  return detectAll(sample, { detectEncodings, minimumThreshold: 0 }).flatMap(
    ({ encoding, confidence }) => (encoding ? { name: encoding, confidence } : []),
  )
}

/** The lines that tell encodings apart, each once. The detector looks only at the start of its input. */
function sampleOf(bytes: Buffer): Buffer {
  const raw = bytes.toString('latin1')
  const start = Math.max(0, raw.search(/[\x80-\xff]/) - 200)
  const lines = raw
    .slice(start, start + SAMPLE_BYTES)
    .split(/[\r\n]+/)
    .filter((line) => /[\x80-\xff]/.test(line))
    .map((line) => line.replace(CUT_CHARACTER, '$1'))
  return Buffer.from(`${[...new Set(lines)].join('\n')}\n`, 'latin1')
}

/** Whether what could not be decoded is the odd damaged byte among good characters. */
export function isReadable(text: string): boolean {
  return text.replace(/[\0-\x7f]+/g, '').length >= 5 * countOf(text, '\ufffd')
}

async function detectLegacy(bytes: Buffer): Promise<Encoding> {
  // To the detector, one damaged byte rules UTF-8 out.
  if (isReadable(bytes.toString())) return { ...UTF8, isDoubtful: true }
  const sample = sampleOf(bytes)
  const { default: iconv } = await import('iconv-lite')
  const readings = (await guesses(sample, DETECTED)).map(({ name, confidence }) => ({
    name,
    text: iconv.decode(sample, name as never),
    confidence,
  }))
  const [best = { name: '', text: '', confidence: 0 }] = readings
  const rival = readings.find(({ text }) => text !== best.text)?.confidence ?? 0
  const isDoubtful =
    best.confidence < SURE_CONFIDENCE ||
    best.confidence - rival < SURE_LEAD ||
    (!TOLD_BY_FEW_WORDS.test(best.name) && sample.length < FEW_WORDS_BYTES) ||
    UTF8_WORD.test(sample.toString())
  const valid = best.text.replaceAll('\ufffd', '')
  for (const name of LEGACY_ENCODINGS) {
    const encoding = await encodingNamed(name)
    const holdsAll = encoding.decode(encoding.encode(valid)) === valid
    if (holdsAll && encoding.decode(sample) === best.text) return { ...encoding, isDoubtful }
  }
  return { ...(await encodingNamed('windows-1252')), isDoubtful: true }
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
  const name = bom ? bom[1] : (await guesses(head, WIDE))[0]?.name
  if (!name || (!bom && !/^utf-16/i.test(name))) return null
  const encoding = await encodingNamed(name, bom ? bom[0].length / 2 : 0)
  return encoding.decode(head).includes('\0') ? null : encoding
}

/** The encoding that the caller names, or else the detected one. A byte order mark overrules both. */
export async function encodingOf(bytes: Buffer, name?: string): Promise<Encoding | null> {
  const detected = await detectEncoding(bytes)
  if (name === undefined) return detected
  const named = await encodingNamed(name)
  if (!detected?.bomLength) return detected || WIDE.includes(named.name) ? named : null
  if (named.name.slice(0, 5) === detected.name.slice(0, 5)) return detected
  throw new Error(`The file's byte order mark says ${detected.name}, not ${name}.`)
}

/** What the model is told of any encoding but plain UTF-8. */
export function encodingNote({ name, isDoubtful }: Encoding): string {
  if (!isDoubtful) return name === UTF8.name ? '' : `(Encoding: ${name})\n`
  const what = name === UTF8.name ? 'utf-8 with invalid bytes' : name
  return `(Encoding: ${what}, a doubtful guess. If the text looks wrong, read it with another encoding, such as gbk, big5, shift_jis or windows-1252. To write text outside ASCII here, give the encoding.)\n`
}
