import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import type { Edit } from '../text/edits.ts'
import { countOf, toLf } from '../text/lines.ts'
import { nearestLines } from '../text/nearest-lines.ts'
import type { Splice } from '../text/splice.ts'
import { parseNotebook, strictJson } from './notebook.ts'

export interface CellEdit {
  splices: Splice[]
  /** The cells that change, from 1. */
  numbers: number[]
}

const escaped = (json: string): string =>
  json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** `source` as JSON in the manner of `node`: its layout, and its spelling of the lines that stay. */
function sourceJson(file: string, node: Node, source: string, spell: (text: string) => string) {
  const items = node.children ?? []
  const [first, second] = items
  const last = items.at(-1)
  if (!first || !last) return spell(source)
  const lines = source.match(/[^\n]*\n|[^\n]+/g)
  if (!lines) return '[]'
  const endOf = ({ offset, length }: Node) => offset + length
  const spelled = new Map(items.map((item) => [item.value, file.slice(item.offset, endOf(item))]))
  const opening = file.slice(node.offset, first.offset)
  const between = second ? file.slice(endOf(first), second.offset) : `,${opening.slice(1)}`
  const body = lines.map((line) => spelled.get(line) ?? spell(line)).join(between)
  return opening + body + file.slice(endOf(last), endOf(node))
}

/**
 * Works out an edit of the cells' source, which leaves every other character of the file alone.
 * Undefined if the edit is meant for the JSON itself, or the file is no notebook.
 */
export function editCells(file: string, edit: Edit): CellEdit | undefined {
  const cells = parseNotebook(file)
  if (typeof cells === 'string') return undefined
  const [oldText, newText] = [toLf(edit.oldText), toLf(edit.newText)]
  const sources = cells.map(({ source }) => toLf(source))
  const numbers = sources.flatMap((source, index) => (source.includes(oldText) ? index + 1 : []))
  const hits = numbers.map((number) => sources[number - 1]!)
  const [hit] = hits
  if (hit === undefined) {
    // Without a quote it could only be within a stored output, which is not the model's to write.
    if (oldText.includes('"') && toLf(file).includes(oldText)) return undefined
    const nearest = nearestLines(sources.join('\n'), oldText)
    throw new Error(
      `old_text is in no cell's source. It must match exactly, within one cell. ${nearest}`,
    )
  }
  if (!edit.replaceAll && (hits.length > 1 || hit.indexOf(oldText) !== hit.lastIndexOf(oldText))) {
    const count = Math.max(
      2,
      hits.reduce((sum, source) => sum + countOf(source, oldText), 0),
    )
    throw new Error(
      `old_text occurs ${count} times, in cell ${numbers.slice(0, 20).join(', ')}. Add the text around the one you mean, or set replace_all.`,
    )
  }

  const tree = parseTree(strictJson(file))!
  const isEscaped = !/[^\0-\x7f]/.test(file) && /[^\0-\x7f]/.test(sources.join(''))
  const spell = (text: string) => (isEscaped ? escaped(JSON.stringify(text)) : JSON.stringify(text))
  const splices = numbers.map((number, index) => {
    const node = findNodeAtLocation(tree, ['cells', number - 1, 'source'])!
    const source = hits[index]!.replaceAll(oldText, () => newText)
    const hasCrlf = cells[number - 1]!.source.includes('\r\n')
    const text = sourceJson(file, node, hasCrlf ? source.replaceAll('\n', '\r\n') : source, spell)
    return { start: node.offset, end: node.offset + node.length, text }
  })
  return { splices, numbers }
}

/** Why `after` is no notebook, if `before` was one. */
export function breakage(before: string, after: string): string | undefined {
  const parsed = parseNotebook(after)
  return typeof parsed === 'string' && typeof parseNotebook(before) !== 'string'
    ? parsed
    : undefined
}
