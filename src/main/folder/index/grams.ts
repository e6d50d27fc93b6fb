/** What a line must contain in order to match: a literal, all of several needs, or any of them. */
export type Need = string | { all: Need[] } | { any: Need[] }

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
export function gramsOf(literal: string): number[] {
  const grams = []
  let window = 0
  for (const [at, byte] of Buffer.from(literal).entries()) {
    window = (window << 8) | LOWER_CASE[byte]!
    if (at >= 2) grams.push(hash(window & 0xffffff))
    if (at >= 3) grams.push(hash(window))
  }
  return grams
}

/** A Bloom filter of the text's grams, folded in half as often as it stays selective. */
export function filterOf(utf8: Uint8Array): Int32Array {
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
