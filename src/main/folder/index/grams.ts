import type { Need } from '../search/literals.ts'

/** The filter of a binary file. */
export const NO_TEXT = new Int32Array(1)
const MIN_WORDS = 4
const MAX_WORDS = 1 << 16
/** A filter is halved while no more than this share of its bits would be set. */
const MAX_FILL = 0.45

const SCRATCH = new Int32Array(MAX_WORDS)
const LOWER_CASE = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte,
)

function hash(gram: number): number {
  const mixed = Math.imul(gram, 0x9e3779b1)
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 10
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555)
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24
}

/** The hashes of every run of three and of four bytes in the literal, without ASCII case. */
function gramsOf(literal: string): number[] {
  const grams = []
  let window = 0
  for (const [at, byte] of Buffer.from(literal).entries()) {
    window = (window << 8) | LOWER_CASE[byte]!
    if (at >= 2) grams.push(hash(window & 0xffffff))
    if (at >= 3) grams.push(hash(window))
  }
  return grams
}

/** Two letters outside ASCII match an ASCII one when case is ignored. */
function withFoldedTwin(utf8: Buffer): Buffer {
  if (!utf8.includes('\u017f') && !utf8.includes('\u212a')) return utf8
  const folded = utf8.toString().replaceAll('\u017f', 's').replaceAll('\u212a', 'k')
  return Buffer.concat([utf8, Buffer.from(folded)])
}

/** A Bloom filter of the text's grams, folded in half as often as it stays selective. */
export function filterOf(text: Buffer): Int32Array {
  const utf8 = withFoldedTwin(text)
  let length = MIN_WORDS
  while (length < MAX_WORDS && length * 8 < utf8.length) length *= 2
  const words = SCRATCH.fill(0, 0, length)
  const mask = length - 1
  let window = 0
  for (let at = 0; at < utf8.length; at++) {
    window = (window << 8) | LOWER_CASE[utf8[at]!]!
    const three = hash(window & 0xffffff)
    const four = hash(window)
    words[(three >>> 5) & mask]! |= 1 << three
    words[(four >>> 5) & mask]! |= 1 << four
  }
  while (length > MIN_WORDS && fold(words, length / 2)) length /= 2
  return words.slice(0, length)
}

function fold(words: Int32Array, half: number): boolean {
  let bits = 0
  for (let at = 0; at < half; at++) bits += countBits(words[at]! | words[at + half]!)
  if (bits > half * 32 * MAX_FILL) return false
  for (let at = 0; at < half; at++) words[at]! |= words[at + half]!
  return true
}

/** The test is false only for the filter of a text that cannot hold what is needed. */
export function testOf(need: Need): (filter: Int32Array) => boolean {
  if (typeof need !== 'string') {
    const tests = ('all' in need ? need.all : need.any).map(testOf)
    if (tests.length === 1) return tests[0]!
    return 'all' in need
      ? (filter) => tests.every((test) => test(filter))
      : (filter) => tests.some((test) => test(filter))
  }
  const grams = Int32Array.from(gramsOf(need))
  return (filter) => {
    const mask = filter.length - 1
    for (let at = 0; at < grams.length; at++) {
      const gram = grams[at]!
      if ((filter[(gram >>> 5) & mask]! & (1 << gram)) !== 0) continue
      // The gram that ruled this file out will likely rule out the next, so it moves up.
      grams[at] = grams[0]!
      grams[0] = gram
      return false
    }
    return true
  }
}
