import { isAscii } from 'node:buffer'
import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs'
import { type FileEntry, UNSIGNABLE, UNSIGNED } from '../index/directory.ts'
import type { Block, Sieve, Signatures, Span } from '../index/signatures.ts'
import { blocksOf } from '../index/signer.ts'
import { isRacy } from '../../files/stat.ts'
import { countOf, lineSeparator } from '../../files/text/lines.ts'
import { detectEncoding, type Encoding, UTF8 } from '../../files/text/text.ts'

const READ_BYTES = 1024 * 1024
/** A longer line is searched in pieces of this length. */
const MAX_LINE_LENGTH = 8 * 1024 * 1024
/** A larger file would take too much of the signatures' memory. */
const MAX_SIGNED_BYTES = 64 * 1024 * 1024
// A pipe put in a file's place must not block, and a link must not be followed.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW

/** Whole lines of a file. */
export interface Passage {
  text: string
  firstLine: number
}

type ReadOutcome = 'text' | 'binary' | 'unreadable'
/** Returns false to read no further. */
type Take = (passage: Passage) => boolean | Promise<boolean>

/** Reads one file at a time as text, in bounded memory, and signs those that have no signature. */
export class TextReader {
  readonly #signatures: Signatures
  readonly #buffer = Buffer.allocUnsafeSlow(READ_BYTES)

  constructor(signatures: Signatures) {
    this.#signatures = signatures
  }

  /** `entry` is the file's place in the index, if it has one. With a sieve, parts may be skipped. */
  async read(
    path: string,
    entry: FileEntry | null,
    take: Take,
    sieve?: Sieve,
  ): Promise<ReadOutcome> {
    let descriptor
    try {
      descriptor = openSync(path, OPEN_FLAGS)
      const stats = fstatSync(descriptor)
      if (!stats.isFile()) return 'unreadable'
      const spans = entry && sieve?.spansOf(entry, stats)
      if (spans) return await this.#readSpans(descriptor, spans, take)
      if (entry?.signature === UNSIGNED) {
        const isSignable = stats.size <= MAX_SIGNED_BYTES && stats.nlink === 1
        if (isSignable) return await this.#readAndSign(descriptor, entry, stats, take)
        entry.signature = UNSIGNABLE
      }
      return await this.#readPassages(descriptor, take)
    } catch (error) {
      if (error instanceof Error && 'syscall' in error) return 'unreadable'
      throw error
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  async #readSpans(descriptor: number, spans: Span[], take: Take): Promise<ReadOutcome> {
    for (const { start, size, firstLine } of spans) {
      const buffer = size > READ_BYTES ? Buffer.allocUnsafe(size) : this.#buffer
      const text = buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, size, start))
      if (!(await take({ text, firstLine }))) break
    }
    return 'text'
  }

  async #readAndSign(
    descriptor: number,
    entry: FileEntry,
    stats: Stats,
    take: Take,
  ): Promise<ReadOutcome> {
    const wasRacy = isRacy(stats)
    const blocks: Block[] = []
    let size = 0
    let isWhole = true
    let isVerbatim = true
    const outcome = await this.#readPassages(descriptor, async (passage, isPlain) => {
      for (const block of blocksOf(passage.text, passage.firstLine, size)) {
        blocks.push(block)
        size += block.size
      }
      isVerbatim &&= isPlain
      return (isWhole = await take(passage))
    })
    // Where the text is not the file's own bytes, the blocks' places mean nothing on the disk.
    if (!isVerbatim || size !== stats.size) for (const block of blocks) block.size = 0
    if (isWhole) this.#signatures.store(entry, blocks, stats, wasRacy)
    return outcome
  }

  async #readPassages(
    descriptor: number,
    take: (passage: Passage, isPlain: boolean) => ReturnType<Take>,
  ): Promise<ReadOutcome> {
    let isUtf8 = true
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
        isUtf8 = (encoding ?? UTF8).name === UTF8.name
        bytes = bytes.subarray(encoding?.bomLength)
      }
      position += end

      const decoded = decoder?.write(bytes) ?? bytes.toString('latin1')
      separator ??= lineSeparator(decoded)
      const isPlain = isUtf8 && separator === '\n'
      const text = rest + (separator === '\n' ? decoded : decoded.replaceAll(separator, '\n'))
      if (isLast) {
        await take({ text: text + (decoder?.end() ?? ''), firstLine }, isPlain)
        return 'text'
      }
      const cut = text.length > MAX_LINE_LENGTH ? text.length : text.lastIndexOf('\n') + 1
      rest = text.slice(cut)
      if (cut > 0 && !(await take({ text: text.slice(0, cut), firstLine }, isPlain))) return 'text'
      firstLine += countOf(text, '\n')
    }
  }
}
