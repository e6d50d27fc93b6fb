// UTF-16 is full of bytes that a terminal takes for control characters, so it becomes UTF-8 before
// output is cleaned. As there, bytes are held in latin1 strings.
import { isUtf8 } from 'node:buffer'
import { toBuffer } from './terminal-text.ts'

const MAX_LINE_BYTES = 64 * 1024
const MARK = /(?<![^\n])(?:\xff\xfe|\xfe\xff)/
/** A first line of little-endian text without a mark. */
const UNMARKED = /^(?![ -~]*\n[^\0])(?:[^]{2}){0,500}?[ -~\r]\0\n\0/

function toUtf8(bytes: string, isBigEndian: boolean): string {
  const units = toBuffer(bytes.slice(0, bytes.length & ~1))
  const text = (isBigEndian ? units.swap16() : units).toString('utf16le')
  return Buffer.from(text.replaceAll('\ufeff', '')).toString('latin1')
}

/** Where `unit` next stands on the border of a character, or -1. */
function indexOfUnit(bytes: string, unit: string): number {
  let at = bytes.indexOf(unit)
  while (at % 2 === 1) at = bytes.indexOf(unit, at + 1)
  return at
}

/** Where another program's lines begin, after UTF-16 whose own last line may have no end. */
function startOfNarrow(bytes: string): number {
  if (!bytes.includes('\n')) return bytes.length
  const lineEnd = bytes.indexOf('\n')
  let at = (bytes.lastIndexOf('\0', lineEnd) + 2) & ~1
  while (at < lineEnd && !isUtf8(toBuffer(bytes.slice(at, lineEnd)))) at += 2
  // 上 and its neighbours hold the byte of a line end.
  const isWide = !bytes.endsWith('\n') && bytes.length % 2 === 0 && !MARK.test(bytes)
  return isWide ? bytes.length : at
}

/** Converts the stretches of UTF-16 in a stream of output, as when a command prints such a file. */
export class WideText {
  /** The line end of the stretch that is passing. */
  #lineEnd: '\n\0' | '\0\n' | undefined
  #held = ''
  #isAtStart = true

  /** Holds back an unfinished line of UTF-16, unless `isLast`. */
  convert(bytes: string, isLast = false): string {
    if (this.#isAtStart && bytes !== '') {
      this.#isAtStart = false
      if (!MARK.test(bytes.slice(0, 2)) && UNMARKED.test(bytes)) this.#lineEnd = '\n\0'
    }
    let rest = this.#held + bytes
    let converted = ''
    this.#held = ''
    while (rest !== '') {
      if (!this.#lineEnd) {
        const at = rest.includes('\xff') ? rest.search(MARK) : -1
        if (at < 0) return converted + rest
        this.#lineEnd = rest[at] === '\xff' ? '\n\0' : '\0\n'
        converted += rest.slice(0, at)
        rest = rest.slice(at + 2)
      }
      const isBigEndian = this.#lineEnd === '\0\n'
      const found = indexOfUnit(rest, this.#lineEnd)
      const line = found < 0 ? rest : rest.slice(0, found + 2)
      const isWhole = found >= 0 && !MARK.test(line.slice(1))
      if (found < 0 && !isLast && rest.length < MAX_LINE_BYTES) {
        this.#held = rest
        break
      }
      const length = isWhole ? line.length : startOfNarrow(line)
      converted += toUtf8(rest.slice(0, length), isBigEndian)
      if (!isWhole && length < rest.length) this.#lineEnd = undefined
      rest = rest.slice(length)
    }
    if (isLast) this.#lineEnd = undefined
    return converted
  }
}
