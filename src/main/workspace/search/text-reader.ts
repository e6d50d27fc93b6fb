import { isAscii } from 'node:buffer'
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs'
import { type FileEntry, UNSIGNABLE, UNSIGNED } from '../index/directory.ts'
import { GramFilter } from '../index/grams.ts'
import type { Signatures } from '../index/signatures.ts'
import { countOf, lineSeparator } from '../lines.ts'
import { detectEncoding, type Encoding, UTF8 } from '../text.ts'

const READ_BYTES = 1024 * 1024
/** A longer line is searched in pieces of this length. */
const MAX_LINE_LENGTH = 8 * 1024 * 1024
/** The filter of a larger file would have nearly every bit set. */
const MAX_SIGNED_BYTES = 32 * 1024 * 1024
/** The two letters outside ASCII that match an ASCII one when case is ignored. */
const FOLDS_TO_ASCII = /[\u017f\u212a]/
const NO_FILTER = new Int32Array()
// A pipe put in a file's place must not block, and a link must not be followed.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW

/** Whole lines of a file. */
export interface Passage {
  text: string
  firstLine: number
}

export type ReadOutcome = 'text' | 'binary' | 'unreadable'
/** Returns false to read no further. */
type Take = (passage: Passage) => boolean | Promise<boolean>

/** Reads one file at a time as text, in bounded memory, and signs those that have no signature. */
export class TextReader {
  readonly #signatures: Signatures
  readonly #buffer = Buffer.allocUnsafeSlow(READ_BYTES)
  #filter: GramFilter | undefined

  constructor(signatures: Signatures) {
    this.#signatures = signatures
  }

  /** `entry` is the file's place in the index, if it has one. */
  async read(path: string, entry: FileEntry | null, take: Take): Promise<ReadOutcome> {
    let descriptor
    try {
      descriptor = openSync(path, OPEN_FLAGS)
      return await this.#readAndSign(descriptor, entry, take)
    } catch (error) {
      if (error instanceof Error && 'syscall' in error) return 'unreadable'
      throw error
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  async #readAndSign(
    descriptor: number,
    entry: FileEntry | null,
    take: Take,
  ): Promise<ReadOutcome> {
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) return 'unreadable'
    const isSignable = stats.size <= MAX_SIGNED_BYTES && stats.nlink === 1
    if (entry?.signature === UNSIGNED && !isSignable) entry.signature = UNSIGNABLE
    if (entry?.signature !== UNSIGNED) return this.#readPassages(descriptor, take)

    const filter = (this.#filter ??= new GramFilter())
    filter.reset(stats.size)
    let isWhole = true
    const outcome = await this.#readPassages(descriptor, async (passage) => {
      if (FOLDS_TO_ASCII.test(passage.text)) filter.add(Buffer.from(foldToAscii(passage.text)))
      filter.add(Buffer.from(passage.text))
      return (isWhole = await take(passage))
    })
    if (isWhole)
      this.#signatures.store(entry, outcome === 'text' ? filter.finish() : NO_FILTER, stats)
    return outcome
  }

  async #readPassages(descriptor: number, take: Take): Promise<ReadOutcome> {
    let decoder: ReturnType<Encoding['decoder']> | undefined
    let separator: string | undefined
    let rest = ''
    let firstLine = 1
    for (let position = 0; ;) {
      const length = readSync(descriptor, this.#buffer, 0, READ_BYTES, position)
      const isLast = length < READ_BYTES
      // Ending on a line keeps a character that is cut in two away from the detector.
      const end = isLast ? length : this.#buffer.lastIndexOf(0x0a) + 1 || length
      let bytes = this.#buffer.subarray(0, end)
      // ASCII says nothing about the encoding, which the first other bytes then decide.
      if (!decoder && (!isAscii(bytes) || (position === 0 && bytes.includes(0)))) {
        const encoding = await detectEncoding(bytes)
        if (!encoding && position === 0) return 'binary'
        decoder = (encoding ?? UTF8).decoder()
        bytes = bytes.subarray(encoding?.bomLength)
      }
      position += end

      const decoded = decoder?.write(bytes) ?? bytes.toString('latin1')
      separator ??= lineSeparator(decoded)
      const text = rest + (separator === '\n' ? decoded : decoded.replaceAll(separator, '\n'))
      if (isLast) {
        await take({ text: text + (decoder?.end() ?? ''), firstLine })
        return 'text'
      }
      const cut = text.length > MAX_LINE_LENGTH ? text.length : text.lastIndexOf('\n') + 1
      rest = text.slice(cut)
      if (cut > 0 && !(await take({ text: text.slice(0, cut), firstLine }))) return 'text'
      firstLine += countOf(text, '\n')
    }
  }
}

const foldToAscii = (text: string): string =>
  text.replaceAll('\u017f', 's').replaceAll('\u212a', 'k')
