import { diffArrays } from 'diff'

const TIMEOUT_MS = 2000

/** Lines `start` to `end` of the base give way to `lines`. */
interface Edit {
  start: number
  end: number
  lines: string[]
}

// Latin-1 maps bytes to characters one to one, so any encoding and line ending comes through as is.
const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').split(/(?<=\n)/)

const isText = (bytes: Buffer): boolean =>
  !bytes.includes(0) || ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))

function editsBetween(base: string[], other: string[]): Edit[] | undefined {
  const parts = diffArrays(base, other, { timeout: TIMEOUT_MS })
  if (!parts) return undefined
  const edits: Edit[] = []
  let line = 0
  let edit: Edit | undefined
  for (const { added, removed, value } of parts) {
    if (!added && !removed) edit = undefined
    else if (!edit) edits.push((edit = { start: line, end: line, lines: [] }))
    if (!added) line += value.length
    if (edit && added) edit.lines = edit.lines.concat(value)
    if (edit) edit.end = line
  }
  return edits
}

const isSameEdit = (one: Edit, other: Edit): boolean =>
  one.start === other.start && one.end === other.end && one.lines.join('') === other.lines.join('')

/** `base` with the changes of both other versions. Null if they overlap or touch, as in git. */
export function merge(base: Buffer, one: Buffer, other: Buffer): Buffer | null {
  if (![base, one, other].every(isText)) return null
  const lines = linesOf(base)
  const [first, second] = [one, other].map((version) => editsBetween(lines, linesOf(version)))
  if (!first || !second) return null
  let text = ''
  let previous: Edit | undefined
  for (const edit of [...first, ...second].sort((a, b) => a.start - b.start)) {
    if (previous && isSameEdit(previous, edit)) continue
    if (previous && edit.start <= previous.end) return null
    text += lines.slice(previous?.end, edit.start).join('') + edit.lines.join('')
    previous = edit
  }
  return Buffer.from(text + lines.slice(previous?.end).join(''), 'latin1')
}
