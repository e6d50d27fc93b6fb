// What an expression of PowerShell comes to, as far as the command line shows it.
import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import { literal, type Word } from '../words.ts'
import type { Node } from './parser.ts'

export type Variables = Map<string, Word>

const FOLDERS = /^env:(te?mp|(local)?appdata|systemdrive|systemroot|windir|programfiles)$/
const DEVICE = /(^|\/)(con|prn|aux|com\d|lpt\d|conin\$|conout\$)(\.[^/]*)?$|(^|\/)nul\.[^/]*$/i

export const unknown = (text: string): Word => ({ text, isKnown: false })
export const slashed = (path: string): string => path.replaceAll('\\', '/')

export const descendantsOf = (node: Node): Node[] => [node, ...node.children.flatMap(descendantsOf)]

function variable({ detail, text }: Node, variables: Variables): Word {
  const name = detail.toLowerCase()
  if (text.startsWith('@')) return unknown(text)
  const assigned = variables.get(name)
  if (assigned) return assigned
  if (name === 'home' || name === 'env:userprofile') return literal(homedir())
  const folder = FOLDERS.test(name) && process.env[name.slice(4).toUpperCase()]
  if (folder) return literal(folder)
  return unknown(name === 'env:systemdrive' ? 'C:' : text)
}

/** The parser gives such a string's text with its variables still in it. */
function expanded({ detail, children }: Node, variables: Variables): Word {
  let [text, rest, isKnown] = ['', detail, true]
  for (const child of children) {
    const at = rest.indexOf(child.text)
    if (at < 0) return unknown(detail)
    const value = valueOf(child, variables)
    // A `$` that was only text could be what was found, in the place of the variable.
    isKnown &&= value.isKnown && !rest.slice(0, at).includes('$')
    text += rest.slice(0, at) + value.text
    rest = rest.slice(at + child.text.length)
  }
  return { text: text + rest, isKnown: isKnown && !rest.includes('$') }
}

export function valueOf(node: Node, variables: Variables): Word {
  switch (node.type) {
    case 'StringConstantExpression':
      return literal(node.detail)
    case 'ConstantExpression':
      // Whether `1.10` or `0x10` stays as written depends on where it goes.
      return { text: node.text, isKnown: /^(0|-?[1-9]\d{0,8})$/.test(node.text) }
    case 'ExpandableStringExpression':
      return expanded(node, variables)
    case 'VariableExpression':
      return variable(node, variables)
    default:
      return unknown(node.text)
  }
}

export const itemsOf = (node: Node): Node[] =>
  node.type === 'ArrayLiteral' ? node.children : [node]

/** Another provider than the file system's, as in `env:` and `HKLM:\`, or a stream of a file. */
export const namesProvider = (path: string): boolean => path.replace(/^[a-z]:/i, '').includes(':')

/** The files that a cmdlet or a redirection would take a value for. */
export function pathFrom(value: Word, hasWildcards: boolean): Word {
  const text = slashed(value.text)
    .replace(/^~(?=\/|$)/, () => slashed(homedir()))
    .replace(/^\/\/\?\/(?=[a-z]:)/i, '')
    .replace(/^-/, './-')
  const isRooted = /^(\/|[a-z]:)/i.test(text)
  // Windows has a current folder on each drive, and drops a name's final dot or space.
  const isPlain =
    (!isRooted || (isAbsolute(text) && (process.platform !== 'win32' || text[0] !== '/'))) &&
    !/^$|^~|^\/\/|^\+$|^\.\/-$|[^./]\.+(\/|$)|\.{3}(\/|$)| (\/|$)|[\0-\x1f<>"|]/.test(text) &&
    !DEVICE.test(text) &&
    !namesProvider(text)
  if (!hasWildcards) return { text, isKnown: value.isKnown && isPlain && !/[*?]/.test(text) }
  return { ...withWildcards(text), isKnown: value.isKnown && isPlain && !/[[\]`]/.test(text) }
}

export function withWildcards(text: string): Word {
  if (!/[*?]/.test(text)) return literal(text)
  // On Windows `*.*` also matches names without a dot.
  const glob = slashed(text).replaceAll('*.*', '*').replace(/\*+/g, '*')
  return { text, isKnown: true, glob, isLoose: true }
}
