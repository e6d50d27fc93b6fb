import type { Stats } from 'node:fs'
import { statsOf } from '../../files/stat.ts'
import { type FileEntry, LINK, UNSIGNABLE, UNSIGNED } from './directory.ts'
import { gramsOf, type Need } from './grams.ts'

const BUDGET_BYTES = 128 * 1024 * 1024

// A signature is a chain of records, one for each block: these words, then the block's filter.
const LENGTH = 0
const NEXT = 1
const STAMP = 2
const IS_RACY = 3
const START = 4
const SIZE = 5
const FIRST_LINE = 6
const HEADER = 7
/** The first record to be stored follows the entry's former value. */
const END = UNSIGNED

/** Whole lines of a file, as bytes on the disk. */
export interface Span {
  start: number
  size: number
  firstLine: number
}

export interface Block extends Span {
  filter: Int32Array
}

/** What the signatures can tell one search. */
export interface Sieve {
  /** False only for a file that cannot hold what is needed. */
  isCandidate: (file: FileEntry) => boolean
  /** The parts of a candidate that may hold it. Null if the whole file must be read. */
  spansOf(file: FileEntry, stats: Stats): Span[] | null
}

/** A binary file has one block without a filter. */
const BINARY: Block = { start: 0, size: 0, firstLine: 0, filter: new Int32Array() }

const stampOf = ({ ctimeMs, mtimeMs, size, ino }: Stats): number =>
  [ctimeMs * 1000, mtimeMs * 1000, size, ino].reduce(
    (stamp, part) => Math.imul(stamp ^ part, 0x01000193) ^ (stamp >>> 13),
    1,
  )

type Test = (record: number) => boolean

/** Filters of each file's grams, which tell most searches that they need not open the file. */
export class Signatures {
  /** The system gives it memory only as it is written. */
  readonly #words = new Int32Array(BUDGET_BYTES / 4)
  /** Records to reuse, by the length of their filter. */
  readonly #free = new Map<number, number[]>()
  #used = 0
  #isFull = false

  get isFull(): boolean {
    return this.#isFull
  }

  /**
   * `stats` and `wasRacy` are from before the file was read. A file without blocks holds no text. Blocks of
   * size 0 cannot be read on their own.
   */
  store(file: FileEntry, blocks: Block[], stats: Stats, wasRacy: boolean): void {
    if (file.signature !== UNSIGNED) return
    const stamp = [stampOf(stats), Number(wasRacy)]
    for (const { filter, start, size, firstLine } of blocks.length
      ? blocks.toReversed()
      : [BINARY]) {
      const record = this.#free.get(filter.length)?.pop() ?? this.#allocate(HEADER + filter.length)
      if (record === null) return this.retire(file)
      this.#words.set([filter.length, file.signature, ...stamp, start, size, firstLine], record)
      this.#words.set(filter, record + HEADER)
      file.signature = record
    }
  }

  /** For an entry that leaves the tree. A read of it that is under way then stores nothing. */
  retire(file: FileEntry): void {
    for (const record of this.#recordsOf(file)) {
      const length = this.#words[record + LENGTH]!
      const records = this.#free.get(length) ?? []
      records.push(record)
      this.#free.set(length, records)
    }
    if (file.signature !== LINK) file.signature = UNSIGNABLE
  }

  /** Whether a file's size and times show that its signature still holds. */
  isCurrent({ signature }: FileEntry, path: string): boolean {
    if (signature < 0 || this.#words[signature + IS_RACY]) return false
    const stats = statsOf(path)
    return stats !== undefined && stampOf(stats) === this.#words[signature + STAMP]
  }

  sieve(need: Need): Sieve {
    const words = this.#words
    const mayHold = this.#compile(need)
    return {
      isCandidate({ signature }) {
        if (signature < 0) return signature !== LINK
        if (words[signature + LENGTH] === 0) return false
        for (let record = signature; record !== END; record = words[record + NEXT]!) {
          if (mayHold(record)) return true
        }
        return false
      },
      spansOf: (file, stats) => {
        const { signature } = file
        if (signature < 0 || words[signature + SIZE] === 0) return null
        if (words[signature + STAMP] !== stampOf(stats)) return null
        return this.#recordsOf(file)
          .filter(mayHold)
          .map((record) => ({
            start: words[record + START]!,
            size: words[record + SIZE]!,
            firstLine: words[record + FIRST_LINE]!,
          }))
      },
    }
  }

  #recordsOf({ signature }: FileEntry): number[] {
    const records = []
    for (let record = signature; record >= 0; record = this.#words[record + NEXT]!) {
      records.push(record)
    }
    return records
  }

  #compile(need: Need): Test {
    if (typeof need !== 'string') {
      const tests = ('all' in need ? need.all : need.any).map((part) => this.#compile(part))
      return 'all' in need
        ? (record) => tests.every((test) => test(record))
        : (record) => tests.some((test) => test(record))
    }
    const words = this.#words
    const grams = Int32Array.from(gramsOf(need))
    return (record) => {
      const mask = words[record + LENGTH]! - 1
      for (let at = 0; at < grams.length; at++) {
        const gram = grams[at]!
        if ((words[record + HEADER + ((gram >>> 5) & mask)]! & (1 << gram)) !== 0) continue
        // The gram that ruled this file out will likely rule out the next, so it moves up.
        grams[at] = grams[0]!
        grams[0] = gram
        return false
      }
      return true
    }
  }

  #allocate(length: number): number | null {
    if (this.#used + length <= this.#words.length) return (this.#used += length) - length
    this.#isFull = true
    return null
  }
}
