import { lstatSync, type Stats } from 'node:fs'
import { type FileEntry, LINK, UNSIGNABLE, UNSIGNED } from './directory.ts'
import { gramsOf, type Need } from './grams.ts'

const BUDGET_BYTES = 128 * 1024 * 1024
/** A file changed this recently may change again without its times showing it. */
const RACY_MS = 2000
const UNTRUSTED = 0

// A record is these two words, then the filter. That of a binary file has no filter.
const LENGTH = 0
const STAMP = 1
const HEADER = 2

const stampOf = ({ ctimeMs, mtimeMs, size, ino }: Stats): number =>
  [ctimeMs * 1000, mtimeMs * 1000, size, ino].reduce(
    (stamp, part) => Math.imul(stamp ^ part, 0x01000193) ^ (stamp >>> 13),
    1,
  )

type Test = (record: number) => boolean

/** Each file's filter of grams, which tells most searches that they need not open the file. */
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

  /** `stats` were taken before the file was read. An empty filter marks a binary file. */
  store(file: FileEntry, filter: Int32Array, stats: Stats): void {
    if (file.signature !== UNSIGNED) return
    const record = this.#free.get(filter.length)?.pop() ?? this.#allocate(HEADER + filter.length)
    file.signature = record
    if (record === UNSIGNABLE) return
    const isRacy = Date.now() - stats.ctimeMs < RACY_MS
    this.#words[record + LENGTH] = filter.length
    this.#words[record + STAMP] = isRacy ? UNTRUSTED : stampOf(stats)
    this.#words.set(filter, record + HEADER)
  }

  /** For an entry that leaves the tree. A read of it that is under way then stores nothing. */
  retire(file: FileEntry): void {
    if (file.signature >= 0) {
      const length = this.#words[file.signature + LENGTH]!
      const records = this.#free.get(length) ?? []
      records.push(file.signature)
      this.#free.set(length, records)
    }
    if (file.signature !== LINK) file.signature = UNSIGNABLE
  }

  /** Whether a signature still holds, for when events were lost. */
  isCurrent({ signature }: FileEntry, path: string): boolean {
    if (signature < 0 || this.#words[signature + STAMP] === UNTRUSTED) return false
    try {
      return stampOf(lstatSync(path)) === this.#words[signature + STAMP]
    } catch {
      return false
    }
  }

  /** The test is false only for a file that cannot hold what is needed. */
  candidateTest(need: Need): (file: FileEntry) => boolean {
    const mayHold = this.#compile(need)
    return ({ signature }) =>
      signature < 0
        ? signature !== LINK
        : this.#words[signature + LENGTH] !== 0 && mayHold(signature)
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

  #allocate(length: number): number {
    if (this.#used + length <= this.#words.length) return (this.#used += length) - length
    this.#isFull = true
    return UNSIGNABLE
  }
}
