import type { Finding } from './finding.ts'

export const KEY_LABEL = 'PRIVATE_KEY'

const MARKER = /-----(BEGIN|END) ?([A-Z\d ]{1,40})-----/g
/** A key's line, after a real line break or a written-out `\n`. */
const BODY_LINE = /(?:\\[rn]|(?<![A-Za-z\d+/\\]))([A-Za-z\d+/]{40,}={0,2})/dg
const LAST_LINE = /(?<![A-Za-z\d+/])([A-Za-z\d+/]{2,}={0,2})["'`,;+\\ \r]*$/d
/** Room for a line number, a search result's path, or the headers of an encrypted key. */
const MAX_GAP = 600

/** Paths are made of the same characters, but have few capitals. */
const isBase64 = (run: string) => run.replace(/[^A-Z]/g, '').length > run.length / 6

function bodyLines(text: string, from: number, to: number): Finding[] {
  return Array.from(text.slice(from, to).matchAll(BODY_LINE), (match) => ({
    start: from + match.indices![1]![0],
    value: match[1]!,
    label: KEY_LABEL,
  })).filter(({ value }) => isBase64(value))
}

const endOf = ({ start, value }: Finding) => start + value.length

/** The lines that follow one another closely, starting from a marker at `edge`. */
function adjoining(lines: Finding[], edge: number): Finding[] {
  const distance = (line: Finding, at: number) => Math.max(line.start - at, at - endOf(line))
  const gap = lines.findIndex(
    (line, at) =>
      distance(line, lines[at - 1]?.start ?? edge) > MAX_GAP + (lines[at - 1]?.value.length ?? 0),
  )
  return gap < 0 ? lines : lines.slice(0, gap)
}

/** The short line that ends a key's body, between its last full line and the END marker. */
function shortLines(text: string, from: number, to: number): Finding[] {
  const between = text.slice(from, to)
  if (between.length > MAX_GAP) return []
  const pieces = between.split(/\n|\\n/.test(between) ? /(\n|(?:\\r)?\\n)/ : /( )/)
  let start = from
  return pieces.flatMap((piece, at) => {
    const match = at % 2 === 0 && at > 0 && at < pieces.length - 1 && LAST_LINE.exec(piece)
    const found = match ? [{ start: start + match.index, value: match[1]!, label: KEY_LABEL }] : []
    start += piece.length
    return found
  })
}

/**
 * Finds a private key line by line, so that whatever stands between its lines stays as it is,
 * and so that one marker is enough: a result may begin or end in the middle of a key.
 */
export function privateKeyLines(text: string): Finding[] {
  if (!text.includes('PRIVATE KEY')) return []
  const markers = Array.from(text.matchAll(MARKER), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
    opens: match[1] === 'BEGIN' && match[2]!.includes('PRIVATE KEY'),
    closes: match[1] === 'END' && match[2]!.includes('PRIVATE KEY'),
  }))
  return [undefined, ...markers].flatMap((before, at) => {
    const after = markers[at]
    if (!before?.opens && !after?.closes) return []
    const [from, to] = [before?.end ?? 0, after?.start ?? text.length]
    const lines = bodyLines(text, from, to)
    const head = before?.opens ? adjoining(lines, from) : []
    const tail = after?.closes ? adjoining(lines.toReversed(), to).reverse() : []
    const body = [...new Set([...head, ...tail])]
    const last = tail.at(-1)
    if (last) body.push(...shortLines(text, endOf(last), to))
    return body.map((line) => ({ ...line, group: body[0]!.value }))
  })
}
