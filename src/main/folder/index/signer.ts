import { filterOf } from './grams.ts'
import type { Block } from './signatures.ts'

/** A match lies within one line, so smaller blocks rule out more, at the price of memory. */
const BLOCK_BYTES = 32 * 1024
/** The two letters outside ASCII that match an ASCII one when case is ignored. */
const FOLDS_TO_ASCII = /[\u017f\u212a]/

function withFoldedTwin(bytes: Buffer): Buffer {
  const folded = bytes.toString().replaceAll('\u017f', 's').replaceAll('\u212a', 'k')
  return Buffer.concat([bytes, Buffer.from(folded)])
}

function countLineEnds(bytes: Buffer): number {
  let count = 0
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) count++
  return count
}

/** Cuts whole lines of text into blocks with a filter each. Places count UTF-8 bytes from `offset`. */
export function blocksOf(text: string, firstLine: number, offset: number): Block[] {
  const utf8 = Buffer.from(text)
  const folds = FOLDS_TO_ASCII.test(text)
  const blocks: Block[] = []
  for (let start = 0, line = firstLine; start < utf8.length;) {
    const end = utf8.indexOf(0x0a, start + BLOCK_BYTES) + 1 || utf8.length
    const bytes = utf8.subarray(start, end)
    const filter = filterOf(folds ? withFoldedTwin(bytes) : bytes)
    blocks.push({ start: offset + start, size: bytes.length, firstLine: line, filter })
    if (end < utf8.length) line += countLineEnds(bytes)
    start = end
  }
  return blocks
}
