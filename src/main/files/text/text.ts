import { setImmediate } from 'node:timers/promises'
import {
  detectEncoding,
  type Encoding,
  encodingNamed,
  encodingOf,
  isReadable,
  UTF8,
} from './encoding.ts'

/** How many bytes or characters are converted between two turns of the event loop. */
export const PIECE_SIZE = 1024 * 1024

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

/** The file in the encoding that a write names. Throws if new text in it would not match the old. */
export async function inEncoding(file: TextFile, name: string | undefined): Promise<TextFile> {
  if (name === undefined) return file
  const encoding = (await encodingOf(file.bytes, name)) ?? file.encoding
  const text = await decodeBody(file.bytes, encoding)
  // A sure guess yields only to an encoding that divides the bytes into the same characters.
  const fits = file.encoding.isDoubtful || text.length === file.text.length
  if (text === file.text || (fits && isReadable(text))) return { ...file, text, encoding }
  throw new Error(
    `The file is not in ${name}, and would end up in two encodings. It reads as ${file.encoding.name}. To convert it, use a command such as iconv.`,
  )
}

/** The text of a person's file, without its byte order mark, or null if it is binary. */
export async function decodeText(
  bytes: Buffer,
): Promise<{ text: string; encoding: string } | null> {
  const file = await toTextFile(bytes)
  return file && { text: file.text, encoding: file.encoding.name }
}

/** What a new file starts from. Other programs know UTF-16 only by its byte order mark. */
export async function emptyFile(name = UTF8.name): Promise<TextFile> {
  const encoding = await encodingNamed(name)
  const bytes = encoding.encode(encoding.name.startsWith('utf-16') ? '\ufeff' : '')
  return { bytes, text: '', encoding: { ...encoding, bomLength: bytes.length } }
}
