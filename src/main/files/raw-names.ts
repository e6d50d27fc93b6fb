import { isUtf8 } from 'node:buffer'
import { sep } from 'node:path'

// A file name is any bytes. Those that are not UTF-8 become private-use characters, one per byte.
const ESCAPE_BASE = 0x10ff00
const ESCAPED = /[\u{10ff80}-\u{10ffff}]/u

/** A name as text, from which `onDisk` gets the same bytes back. */
export function decodeName(bytes: Buffer): string {
  const text = bytes.toString()
  if (isUtf8(bytes) && !ESCAPED.test(text)) return text
  return String.fromCodePoint(...Array.from(bytes, (b) => (b < 0x80 ? b : ESCAPE_BASE + b)))
}

/** What to hand to `fs` for text that came from `decodeName`. */
export function rawName(text: string): string | Buffer {
  if (!ESCAPED.test(text)) return text
  const bytesOf = (character: string) =>
    ESCAPED.test(character)
      ? Buffer.of(character.codePointAt(0)! - ESCAPE_BASE)
      : Buffer.from(character)
  return Buffer.concat(Array.from(text, bytesOf))
}

export const onDisk = (root: string, path: string): string | Buffer =>
  rawName(path ? root + sep + path : root)
