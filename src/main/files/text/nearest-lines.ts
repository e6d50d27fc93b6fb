import { lineSeparator } from './lines.ts'

const MAX_QUOTED_LINES = 30
const MAX_QUOTED_LENGTH = 1000
const MAX_COMPARED_LINES = 50_000
const MIN_LIKENESS = 0.4

/** A line without what models most often get wrong: spacing, quotes and read_file's number. */
const gistOf = (line: string): string =>
  line
    .slice(0, MAX_QUOTED_LENGTH)
    .normalize('NFKC')
    .replace(/^\s*\d+\t|[\s'"‘’“”]+/g, '')

/** Where the passage would start if most of its lines are right but for their spacing. */
function startByLines(lines: string[], wanted: string[]): number | undefined {
  const places = new Map(wanted.map((line, place) => [gistOf(line), place]))
  const votes = new Map<number, number>()
  let best: { start?: number; weight: number } = { weight: 0 }
  for (const [index, line] of lines.entries()) {
    const gist = gistOf(line)
    const place = places.get(gist)
    if (place === undefined) continue
    const start = index - place
    const weight = (votes.get(start) ?? 0) + gist.length
    votes.set(start, weight)
    if (weight > best.weight) best = { start, weight }
  }
  // A lone brace is on too many lines to say anything.
  return best.weight > 3 ? best.start : undefined
}

const pairsOf = (text: string) =>
  new Set(Array.from({ length: Math.max(1, text.length - 1) }, (_, at) => text.slice(at, at + 2)))

/** Where it would start if its longest line is the one that shares most pairs of characters. */
function startByLikeness(lines: string[], wanted: string[]): number | undefined {
  const gists = wanted.map(gistOf)
  const longest = gists.reduce((a, b) => (b.length > a.length ? b : a))
  const pairs = pairsOf(longest)
  let best: { start?: number; likeness: number } = { likeness: MIN_LIKENESS }
  for (const [index, line] of lines.entries()) {
    const gist = gistOf(line)
    const shared = [...pairs].filter((pair) => gist.includes(pair)).length
    // Of two lines that hold as much of it, the shorter is nearer.
    const likeness = shared / pairs.size - gist.length / (100 * MAX_QUOTED_LENGTH)
    if (likeness > best.likeness) best = { start: index - gists.indexOf(longest), likeness }
  }
  return best.start
}

/** The numbered lines of `text` that are most like `passage`, or else its first few. */
export function nearestLines(text: string, passage: string): string {
  const lines = text
    .replace(/\r?\n$/, '')
    .split(lineSeparator(text) === '\r' ? '\r' : /\r?\n/, MAX_COMPARED_LINES)
  const wanted = passage.split('\n')
  const start = startByLines(lines, wanted) ?? startByLikeness(lines, wanted)
  // A long passage is quoted from just before the line where it first goes wrong.
  const wrong = wanted.findIndex((line, place) => !lines[(start ?? 0) + place]?.includes(line))
  const from = start === undefined ? 0 : Math.max(0, start - 2, start + wrong - 10)
  const quoted = lines
    .slice(from, from + Math.min(wanted.length + 4, MAX_QUOTED_LINES))
    .map((line, index) => {
      const isLong = line.length > MAX_QUOTED_LENGTH
      const shown = isLong ? `${line.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}...` : line
      return `${from + index + 1}\t${shown}`
    })
  const heading = start === undefined ? 'Try grep. The file begins' : 'The nearest lines'
  return `${heading} (the number and the tab after it are not in the file):\n${quoted.join('\n')}`
}
