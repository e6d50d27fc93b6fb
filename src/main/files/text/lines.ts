const LINE_END = /\r\n?|\n/g
const BLOCK = 4096

export const toLf = (text: string): string => text.replace(/\r\n?/g, '\n')

/** The lines, each with its own end: LF, CRLF or CR. */
export const splitLines = (text: string): string[] =>
  text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []

/** How often `part` occurs, without overlap. */
export function countOf(text: string, part: string): number {
  let count = 0
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++
  return count
}

/** The line end that a new line in this text should get. */
export function usualLineEnd(text: string): string {
  if (!text.includes('\r')) return '\n'
  const ends = text.slice(0, 256 * BLOCK).match(LINE_END) ?? []
  const count = (end: string) => ends.filter((other) => other === end).length
  if (count('\r\n') + count('\n') === 0) return ends[0] ?? '\n'
  return count('\r\n') >= count('\n') ? '\r\n' : '\n'
}

/** What numbers a text's lines: LF, as in grep, unless it has only CRs. The text may stop anywhere. */
export const lineSeparator = (text: string): string =>
  text.includes('\n') || !text.slice(0, -1).includes('\r') ? '\n' : '\r'

/** How many characters two texts share at their start, and after that at their end. */
export function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const shortest = Math.min(a.length, b.length)
  const fromEnd = (text: string, skip: number, size: number) =>
    text.slice(text.length - skip - size, text.length - skip)
  let head = 0
  let tail = 0
  for (const size of [BLOCK, 1]) {
    while (head + size <= shortest && a.slice(head, head + size) === b.slice(head, head + size)) {
      head += size
    }
  }
  for (const size of [BLOCK, 1]) {
    while (head + tail + size <= shortest && fromEnd(a, tail, size) === fromEnd(b, tail, size)) {
      tail += size
    }
  }
  return { head, tail }
}
