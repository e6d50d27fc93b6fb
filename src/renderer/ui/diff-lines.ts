import type { Hunk } from '../../shared/diff.ts'
import type { Token } from './highlight.ts'

export interface DiffLine {
  kind: 'kept' | 'added' | 'removed' | 'no-newline'
  text: string
  /** Its place in the hunk. */
  index: number
  oldNumber?: number
  newNumber?: number
  /** The part of `text` that differs from the line that it replaces or gives way to. */
  changed?: [start: number, end: number]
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

function markChange([before, after]: DiffPair) {
  if (before?.kind !== 'removed' || after?.kind !== 'added') return
  const shortest = Math.min(before.text.length, after.text.length)
  let head = 0
  let tail = 0
  while (head < shortest && before.text[head] === after.text[head]) head++
  while (head + tail < shortest && before.text.at(-1 - tail) === after.text.at(-1 - tail)) tail++
  // Never cut between the halves of a surrogate pair.
  if (!before.text.slice(0, head).isWellFormed()) head = Math.max(head - 1, 0)
  if (tail > 0 && !before.text.slice(-tail).isWellFormed()) tail--
  const isMostlyAlike = head + tail >= shortest / 3
  if (!isMostlyAlike) return
  for (const line of [before, after]) line.changed = [head, line.text.length - tail]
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
