import { setImmediate } from 'node:timers/promises'
import { countOf, lineSeparator, toLf, usualLineEnd } from './lines.ts'
import { nearestLines } from './nearest-lines.ts'
import { applySplices, splicesBetween, type Splice } from './splice.ts'
import { PIECE_SIZE, type TextFile } from './text.ts'

export interface Edit {
  oldText: string
  newText: string
  replaceAll: boolean
}

type Range = [start: number, end: number]

const MAX_MATCHES = 100_000
const MAX_LISTED_MATCHES = 20

function findAll(text: string, part: string, mayOverlap: boolean): number[] {
  const starts: number[] = []
  const step = mayOverlap ? 1 : part.length
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + step)) {
    if (starts.push(at) > MAX_MATCHES) throw new Error(`old_text occurs over ${MAX_MATCHES} times.`)
  }
  return starts
}

async function toLfInPieces(text: string): Promise<string> {
  if (!text.includes('\r')) return text
  let converted = ''
  for (let start = 0; start < text.length;) {
    if (start > 0) await setImmediate()
    const end = text.indexOf('\n', start + PIECE_SIZE) + 1 || text.length
    converted += toLf(text.slice(start, end))
    start = end
  }
  return converted
}

/** Turns rising offsets in `toLf(text)` into offsets in `text`. */
function offsetsFromLf(text: string): (offset: number) => number {
  let dropped = 0
  let next = text.indexOf('\r\n')
  return (offset) => {
    while (next >= 0 && next < offset + dropped) {
      dropped++
      next = text.indexOf('\r\n', next + 2)
    }
    return offset + dropped
  }
}

/** read_file shows no line ends, so any matches any, unless the edit spells out the file's CRs. */
async function findMatches(text: string, { oldText, replaceAll }: Edit): Promise<Range[]> {
  const isLiteral = /^(\r\n?|[^\r\n]+)$/.test(oldText)
  const exact = isLiteral || oldText.includes('\r') ? findAll(text, oldText, !replaceAll) : []
  if (isLiteral || exact.length > 0) {
    return exact.map((start) => [start, start + oldText.length])
  }
  const wanted = toLf(oldText)
  const [startOf, endOf] = [offsetsFromLf(text), offsetsFromLf(text)]
  const starts = findAll(await toLfInPieces(text), wanted, !replaceAll)
  return starts.map((start) => [startOf(start), endOf(start + wanted.length)])
}

function lineNumbersAt(text: string, offsets: number[]): number[] {
  const separator = lineSeparator(text)
  let line = 1
  return offsets.map((offset, index) => {
    line += countOf(text.slice(offsets[index - 1] ?? 0, offset), separator)
    return line
  })
}

/** Refuses text that was copied from read_file with its numbers, to go in at `offset`. */
function refuseLineNumbers(file: TextFile, offset: number, text: string): void {
  const number = /^ *(\d+)\t/.exec(text)?.[1]
  if (!number) return
  const lineStart = file.text.slice(0, offset).lastIndexOf('\n') + 1
  const beginsLine = file.text.slice(lineStart, offset).trim() === ''
  const isTable = /^ *\d+\t/m.test(file.text)
  if (beginsLine && !isTable && lineNumbersAt(file.text, [offset])[0] === Number(number)) {
    throw new Error("The new text has read_file's line numbers in it. Leave them out.")
  }
}

async function requireMatch(file: TextFile, edit: Edit): Promise<Range[]> {
  if (file.text === '') throw new Error('old_text was not found: the file is empty.')
  const matches = await findMatches(file.text, edit)
  if (matches.length === 0) {
    const nearest = nearestLines(file.text, toLf(edit.oldText))
    throw new Error(`old_text was not found. It must match exactly, spacing too. ${nearest}`)
  }
  if (matches.length === 1 || edit.replaceAll) return matches
  const starts = matches.slice(0, MAX_LISTED_MATCHES).map(([start]) => start)
  const lines = lineNumbersAt(file.text, starts).join(', ')
  const more = matches.length > starts.length ? ', ...' : ''
  throw new Error(
    `old_text occurs ${matches.length} times, at lines ${lines}${more}. Add the text around the one you mean, or set replace_all.`,
  )
}

export async function applyEdit(file: TextFile, edit: Edit) {
  const { oldText, newText } = edit
  const matches = await requireMatch(file, edit)
  const firstOffset = matches[0]?.[0] ?? 0
  refuseLineNumbers(file, firstOffset, newText)
  // An edit that changes nothing but line ends means them.
  const lineEnd = toLf(oldText) === toLf(newText) ? null : usualLineEnd(file.text)

  const byPassage = new Map<string, Splice[]>()
  const splices: Splice[] = []
  for (const [from, to] of matches) {
    const passage = file.text.slice(from, to)
    const changes =
      byPassage.get(passage) ?? (await splicesBetween(passage, newText, lineEnd, file.encoding))
    byPassage.set(passage, changes)
    for (const { start, end, text } of changes) {
      splices.push({ start: from + start, end: from + end, text })
    }
  }
  const [line] = lineNumbersAt(file.text, [firstOffset])
  return { result: await applySplices(file, splices), count: matches.length, line }
}

async function withText(file: TextFile, text: string, lineEnd: string | null): Promise<TextFile> {
  const body = file.encoding.bomLength > 0 ? text.replace(/^\ufeff/, '') : text
  return applySplices(file, await splicesBetween(file.text, body, lineEnd, file.encoding))
}

/** The file with the model's text in it, in the file's own encoding and line ends. */
export function rewrite(file: TextFile, text: string): Promise<TextFile> {
  if (file.text === '') return withText(file, text, null)
  if (text.includes(`\t${/^.*/.exec(file.text)?.[0]}`)) refuseLineNumbers(file, 0, text)
  return withText(file, text, usualLineEnd(file.text))
}

/**
 * The same for the person's text. A text field gives only LF, so text with a CR was put together
 * from hunks and has the right ends already. `proposal` gives the ends where the file has none.
 */
export function revise(file: TextFile, text: string, proposal: string): Promise<TextFile> {
  const model = /[\r\n]/.test(file.text) ? file.text : proposal
  return withText(file, text, text.includes('\r') ? null : usualLineEnd(model))
}
