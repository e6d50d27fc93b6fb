// A page as text, from Chromium's accessibility tree. Nothing is cut or escaped within a line,
// since the secret scan must meet each value as it is.
import { diffArrays } from 'diff'

interface Value {
  value?: unknown
}

export interface AxNode {
  nodeId: string
  ignored?: boolean
  role?: Value
  name?: Value
  value?: Value
  properties?: { name: string; value: Value }[]
  childIds?: string[]
  backendDOMNodeId?: number
}

/** A document's nodes, its root first, and those of its frames by the frame's element. */
export interface AxTree {
  nodes: AxNode[]
  frames?: Map<number, AxTree>
}

/** Something on the page that a call can name. */
export interface Target {
  node: number
  role: string
  name: string
  ref?: string
  isField: boolean
}

export interface Outline {
  lines: string[]
  targets: Target[]
}

const words = (list: string) => new Set(list.split(' '))
const FIELDS = words(
  'textbox searchbox combobox listbox spinbutton slider Date DateTime InputTime ColorWell',
)
const CONTROLS = words(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem DisclosureTriangle',
)
const SKIPPED = words('InlineTextBox ListMarker LineBreak')
const INLINE = words('strong emphasis code mark time subscript superscript Abbr insertion deletion')
/** Without a name, these say nothing that their content does not. */
const PLAIN = words(
  'generic none paragraph LabelText RootWebArea MenuListPopup rowgroup Legend group LayoutTable LayoutTableRow LayoutTableCell',
)
const CELLS = words('cell columnheader rowheader')
const STATES = words('checked pressed selected expanded disabled required invalid readonly')
const MAX_DEPTH = 400
const MAX_INDENT = 12

const textOf = ({ value }: Value = {}): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? `${value}`
    : ''
const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim()

export const labelOf = ({ role, name }: Pick<Target, 'role' | 'name'>): string =>
  name ? `${role} "${name}"` : role

const statesOf = ({ properties = [] }: AxNode): string[] =>
  properties.flatMap(({ name, value }) => {
    const state = textOf(value)
    if (!STATES.has(name) || state === 'false' || state === '') return []
    return state === 'mixed' ? `${name}=mixed` : name
  })

/** A line, or a run of text that joins its neighbours. */
type Piece = { line: string; depth: number; name?: string } | { run: string }

function joinRuns(pieces: Piece[]): { line: string; depth: number }[] {
  const lines: { line: string; depth: number }[] = []
  let text = ''
  for (const piece of [...pieces, undefined]) {
    if (piece && 'run' in piece) {
      text += piece.run
      continue
    }
    for (const line of text.split('\n'))
      if (line.trim()) lines.push({ line: line.trim(), depth: 0 })
    text = ''
    if (!piece) continue
    // A label's text would only repeat the name of the field after it.
    if (piece.name && lines.at(-1)?.line === piece.name) lines.pop()
    lines.push({ line: piece.line, depth: piece.depth })
  }
  return lines
}

export function outlineOf(page: AxTree, refOf: (node: number) => string): Outline {
  const targets: Target[] = []

  function walkTree({ nodes, frames }: AxTree): Piece[] {
    const byId = new Map(nodes.map((node) => [node.nodeId, node]))

    function walk(ax: AxNode | undefined, level: number): Piece[] {
      if (!ax || level > MAX_DEPTH) return []
      const role = textOf(ax.role)
      const node = ax.backendDOMNodeId
      if (SKIPPED.has(role)) return role === 'LineBreak' ? [{ run: '\n' }] : []
      const below = () => (ax.childIds ?? []).flatMap((id) => walk(byId.get(id), level + 1))
      if (ax.ignored || INLINE.has(role)) return below()
      const name = role === 'RootWebArea' ? '' : squeezed(textOf(ax.name))
      if (role === 'StaticText') {
        if (node && name) targets.push({ node, role: 'text', name, isField: false })
        return [{ run: textOf(ax.name) }]
      }
      const has = (property: string) => ax.properties?.some((each) => each.name === property)
      const isEditor = role !== 'RootWebArea' && has('editable') && has('focusable')
      const isField = FIELDS.has(role) || isEditor === true
      if (PLAIN.has(role) && !name && !isField) return joinRuns(below())

      const ref = node && (isField || CONTROLS.has(role)) ? refOf(node) : undefined
      if (node && (ref || name)) targets.push({ node, role, name, ref, isField })
      const frame = node === undefined ? undefined : frames?.get(node)
      const hasOwnText = isField && role !== 'listbox' && (role !== 'combobox' || isEditor)
      const inner = joinRuns(frame ? walkTree(frame) : hasOwnText ? [] : below())
      const isFlat = inner.every(({ depth }) => depth === 0)
      const joined = (gap: string) => inner.map(({ line }) => line).join(gap)
      if (CELLS.has(role) && isFlat) return [{ line: joined(' ') || name, depth: 0 }]
      if (role === 'row' && isFlat) return [{ line: `row: ${joined(' | ')}`, depth: 0 }]
      const children = squeezed(joined(' ')) === name ? [] : inner
      const value = textOf(ax.value)
      if (!ref && !name && !value && children.length === 0 && role !== 'Iframe') return []

      const head = [labelOf({ role, name }), ref && `[${ref}]`, ...statesOf(ax)].filter(Boolean)
      const line = head.join(' ') + (value && ` = ${value}`)
      const [only] = children
      if (only && children.length === 1 && !value)
        return [{ line: `${line}: ${only.line}`, depth: 0 }]
      return [
        { line, depth: 0, name: isField ? name : undefined },
        ...children.map((child) => ({ ...child, depth: child.depth + 1 })),
      ]
    }
    return walk(nodes[0], 0)
  }

  const lines = joinRuns(walkTree(page)).map(
    ({ line, depth }) => ' '.repeat(Math.min(depth, MAX_INDENT)) + line,
  )
  return { lines, targets }
}

/** The lines that came and went, or undefined if the whole outline is as short. */
export function changesBetween(before: string[], after: string[]): string[] | undefined {
  const changes = diffArrays(before, after, { maxEditLength: 400 })?.flatMap(
    ({ added, removed, value }) =>
      added || removed ? value.map((line) => `${added ? '+' : '-'} ${line.trimStart()}`) : [],
  )
  return changes && changes.join('').length <= after.join('').length ? changes : undefined
}

/** The one thing that a reference or a visible name means. Throws what the model must fix. */
export function findTarget({ targets }: Outline, wanted: string, needsField: boolean): Target {
  const ref = /^\[?(?:ref=)?(e\d+)\]?$|\[(e\d+)\]$/.exec(wanted.trim())?.slice(1).find(Boolean)
  const fold = (text: string) => squeezed(text).toLowerCase()
  const name = fold(wanted)
  const tests: ((target: Target) => boolean)[] = [
    (target) => ref !== undefined && target.ref === ref,
    (target) => target.name === squeezed(wanted),
    (target) => fold(target.name) === name || fold(labelOf(target)) === name,
    (target) => !ref && name !== '' && fold(target.name).includes(name),
  ]
  const pool = needsField
    ? targets.filter((target) => target.isField || (ref && target.ref === ref))
    : targets
  for (const test of tests) {
    const all = pool.filter(test)
    // A button's text and a field's label have the same name as the control itself.
    const kinds = [all.filter((each) => each.ref), all.filter(({ role }) => role === 'text'), all]
    const found = kinds.find(({ length }) => length > 0) ?? []
    if (found.length === 1) return found[0]!
    if (found.length === 0) continue
    const listed = found
      .slice(0, 10)
      .map((each) => labelOf(each) + (each.ref ? ` [${each.ref}]` : ''))
    throw new Error(
      `${found.length} elements match "${wanted}", so nothing was done. Give one's reference:\n${listed.join('\n')}`,
    )
  }
  const what = needsField ? 'field' : 'element'
  throw new Error(
    `The page has no ${what} "${wanted}" now. Use read, and give a reference or a visible name.`,
  )
}
