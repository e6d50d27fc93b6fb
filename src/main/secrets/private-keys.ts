import type { Finding } from './finding.ts'

const KEY_LABEL = 'PRIVATE_KEY'

const MARKER = /-----(BEGIN|END) ?([A-Z\d ]{1,40})-----/g
/** A key's line, after a real line break or a written-out `\n`. */
const BODY_LINE = /(?:\\[rn]|(?<![A-Za-z\d+/\\]))([A-Za-z\d+/]{40,}={0,2})/dg
const LINE_END = /(?<![A-Za-z\d+/])([A-Za-z\d+/]{2,}={0,2})["'`,;+\\ \r]*$/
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

/** The run of base64 that ends each line of a stretch of text, where there is one. */
function lineEnds(text: string, from: number, to: number): (Finding | undefined)[] {
  const stretch = text.slice(from, to)
  const pieces = stretch.split(/\n|\\n/.test(stretch) ? /(\n|(?:\\r)?\\n)/ : /( )/)
  let start = from
  return pieces.flatMap((piece, at) => {
    const match = LINE_END.exec(piece)
    const found = match
      ? { start: start + match.index, value: match[1]!, label: KEY_LABEL }
      : undefined
    start += piece.length
    return at % 2 === 0 ? [found] : []
  })
}

/** A line that was cut, and so is too short to be known by its length. */
const fragment = (line: Finding | undefined): Finding[] =>
  line && line.value.length >= 8 && isBase64(line.value) && /[a-z]/.test(line.value) ? [line] : []

/** The key's lines between two markers, of which at least one is a private key's. */
function bodyBetween(text: string, from: number, to: number, opens: boolean, closes: boolean) {
  const lines = bodyLines(text, from, to)
  const head = opens ? adjoining(lines, from) : []
  const tail = closes ? adjoining(lines.toReversed(), to).reverse() : []
  const body = [...new Set([...head, ...tail])]
  if (closes && head.length === 0) {
    const edge = tail[0]?.start ?? to
    body.unshift(...fragment(lineEnds(text, Math.max(from, edge - MAX_GAP), edge).at(-2)))
  }
  if (tail.length > 0) {
    body.push(
      ...lineEnds(text, endOf(tail.at(-1)!), to)
        .slice(1, -1)
        .flatMap((line) => line ?? []),
    )
  } else if (opens && !closes) {
    const edge = head.length > 0 ? endOf(head.at(-1)!) : from
    body.push(...fragment(lineEnds(text, edge, Math.min(to, edge + MAX_GAP))[1]))
  }
  return body.map((line) => ({ ...line, group: body[0]!.value }))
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
    const [opens, closes] = [before?.opens ?? false, after?.closes ?? false]
    if (!opens && !closes) return []
    return bodyBetween(text, before?.end ?? 0, after?.start ?? text.length, opens, closes)
  })
}
