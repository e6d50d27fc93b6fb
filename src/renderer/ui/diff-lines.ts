import { diffArrays } from 'diff'
import type { Hunk } from '../../shared/diff.ts'
import type { Token } from './highlight.ts'

export interface DiffLine {
  kind: 'kept' | 'added' | 'removed' | 'no-newline'
  text: string
  /** Its place in the hunk. */
  index: number
  oldNumber?: number
  newNumber?: number
  /** The words of `text` that differ from the line that it replaces or gives way to. */
  changed?: [start: number, end: number][]
}

/** The two sides of one row of a split view. */
export type DiffPair = [before?: DiffLine, after?: DiffLine]

/** A line end is shown only where a hunk mixes two kinds, as when it changes them. */
function textsOf({ lines }: Hunk): string[] {
  const hasEnd = (index: number) => lines[index]?.[0] !== '\\' && lines[index + 1]?.[0] !== '\\'
  const isCrlf = lines.every((line, index) => line.endsWith('\r') || !hasEnd(index))
  return lines.map((line, index) => line.slice(1, isCrlf && hasEnd(index) ? -1 : undefined))
}

function numberLines(hunk: Hunk): DiffLine[] {
  let { oldStart: oldNumber, newStart: newNumber } = hunk
  return textsOf(hunk).map((text, index): DiffLine => {
    switch (hunk.lines[index]?.[0]) {
      case '+':
        return { kind: 'added', text, index, newNumber: newNumber++ }
      case '-':
        return { kind: 'removed', text, index, oldNumber: oldNumber++ }
      case '\\':
        return { kind: 'no-newline', text: '', index }
      default:
        return { kind: 'kept', text, index, oldNumber: oldNumber++, newNumber: newNumber++ }
    }
  })
}

function pairLines(lines: DiffLine[]): DiffPair[] {
  const pairs: DiffPair[] = []
  let unpaired = 0
  let side = lines[0]?.kind
  for (const line of lines) {
    if (line.kind !== 'no-newline') side = line.kind
    if (side === 'removed') pairs.push([line])
    else if (side === 'added') (pairs[unpaired++] ??= [])[1] = line
    else unpaired = pairs.push([line, line])
  }
  return pairs
}

/** Chinese and Japanese have no spaces, so there each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\s+|[^]/gu
const MAX_COMPARED_LENGTH = 5000
const MAX_CHANGED_WORDS = 40

function markChange([before, after]: DiffPair) {
  if (before?.kind !== 'removed' || after?.kind !== 'added') return
  if (before.text.length + after.text.length > MAX_COMPARED_LENGTH) return
  const wordsOf = ({ text }: DiffLine): string[] => text.match(WORD) ?? []
  const parts = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MAX_CHANGED_WORDS })
  if (!parts) return
  const kept = parts
    .flatMap(({ added, removed, value }) => (added || removed ? [] : value))
    .join('')
  const isMostlyAlike = kept.length >= Math.min(before.text.length, after.text.length) / 3
  if (!isMostlyAlike) return
  for (const [line, own, other] of [
    [before, 'removed', 'added'],
    [after, 'added', 'removed'],
  ] as const) {
    let end = 0
    line.changed = parts
      .filter((part) => !part[other])
      .flatMap((part): [number, number][] => {
        const start = end
        end += part.value.join('').length
        return part[own] ? [[start, end]] : []
      })
  }
}

/** A hunk's lines, numbered, for the unified view and side by side for the split one. */
export function layOutHunk(hunk: Hunk): { lines: DiffLine[]; pairs: DiffPair[] } {
  const lines = numberLines(hunk)
  const pairs = pairLines(lines)
  pairs.forEach(markChange)
  return { lines, pairs }
}

/** The tokens that spell a part of their line. */
export function sliceTokens(tokens: Token[], start: number, end = Infinity): Token[] {
  let offset = 0
  return tokens.flatMap(({ content, color }) => {
    const part = content.slice(Math.max(start - offset, 0), Math.max(end - offset, 0))
    offset += content.length
    return part ? { content: part, color } : []
  })
}
