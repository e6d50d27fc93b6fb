import { homedir } from 'node:os'
import type { Node } from 'web-tree-sitter'
import { literalOutput } from './heredoc.ts'

/** One argument, as the program would receive it. */
export interface Word {
  text: string
  /** False when part of it is decided only as the command runs. `text` is then a best guess. */
  isKnown: boolean
  /** Set when the shell would match it against files. Quoted characters are escaped. */
  glob?: string
  /** The glob matches as on Windows: in any case, and names that begin with a dot too. */
  isLoose?: boolean
}

/** A word before splitting and brace expansion, with its quoted characters escaped. */
export interface RawWord {
  pattern: string
  isKnown: boolean
}

export type Variables = Map<string, Omit<Word, 'glob'>>

export const literal = (text: string): Word => ({ text, isKnown: true })
export const textsOf = (words: readonly Word[]): string[] => words.map(({ text }) => text)

const MAX_EXPANSIONS = 256
const MAX_VALUE_LENGTH = 4096
/** Stands where an unquoted variable's value would be cut into words. No argument can hold it. */
const BREAK = '\0'
const BRACES = /(?<!\\)\{([^{},]*,[^{}]*)\}/
const VARIABLE = /^\$(?:(\w+)|\{(\w+)(?::?[-?=][^}]*)?\})$/
const NAMED_OUTPUT = /^(?:\$\(|`)\s*(?:echo|printf|which|command -v) +["']?([\w./~ -]+)["']?[)`]$/
const C_ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' }

const quote = (text: string) => text.replace(/[\\*?[\]{},~]/g, '\\$&')
export const unquote = (pattern: string): string => pattern.replace(/\\([^])/g, '$1')

function decodeEscapes(text: string): string {
  return text.replace(/\\(x[\da-f]{1,2}|u[\da-f]{1,4}|[0-7]{1,3}|[^])/gi, (_, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(parseInt(code, 8))
    if (code.length > 1) return String.fromCharCode(parseInt(code.slice(1), 16))
    return C_ESCAPES[code] ?? code
  })
}

function valueOf(source: string, variables: Variables): Word {
  if (/^(\$\(pwd\)|`pwd`|\$PWD|\$\{PWD\})$/.test(source)) return literal('.')
  const output = NAMED_OUTPUT.exec(source)?.[1]?.replace(/^~/, homedir())
  if (output) return { text: output, isKnown: false }
  const [, bare, braced] = VARIABLE.exec(source) ?? []
  const value = variables.get(bare ?? braced ?? '')
  return value && value.text.length <= MAX_VALUE_LENGTH ? value : { text: source, isKnown: false }
}

export const joinRaw = (parts: RawWord[]): RawWord => ({
  pattern: parts.map(({ pattern }) => pattern).join(''),
  isKnown: parts.every(({ isKnown }) => isKnown),
})

function readString(node: Node, variables: Variables): RawWord {
  const { text, startIndex } = node
  const between = (from: number, to: number): RawWord => ({
    pattern: quote(text.slice(from, to).replace(/\\([$`"\\])|\\\n/g, '$1')),
    isKnown: true,
  })
  const parts: RawWord[] = []
  let at = text.indexOf('"') + 1
  for (const child of node.namedChildren) {
    if (child.type === 'string_content') continue
    const source = child.text.trimStart()
    const end = child.endIndex - startIndex
    const output = literalOutput(source)
    const value = output === undefined ? valueOf(source, variables) : literal(output)
    parts.push(between(at, end - source.length), { ...value, pattern: quote(value.text) })
    at = end
  }
  return joinRaw([...parts, between(at, -1)])
}

export function readWord(node: Node, variables: Variables): RawWord {
  const text = node.text.trimStart()
  switch (node.type) {
    case 'command_name':
    case 'concatenation':
    case 'translated_string':
      return joinRaw(node.children.map((child) => readWord(child, variables)))
    case 'string':
      return readString(node, variables)
    case 'raw_string':
      return { pattern: quote(text.slice(1, -1)), isKnown: true }
    case 'ansi_c_string':
      return { pattern: quote(decodeEscapes(text.slice(2, -1))), isKnown: true }
    case 'simple_expansion':
    case 'expansion':
    case 'command_substitution': {
      const value = valueOf(text, variables)
      if (value.text === text) return { pattern: quote(text), isKnown: false }
      return { ...value, pattern: value.text.replaceAll('\\', '\\\\').replace(/\s+/g, BREAK) }
    }
    default:
      return { pattern: text.replaceAll('\\\n', ''), isKnown: !/[$`(]|\{.*\.\./.test(text) }
  }
}

function expandBraces(pattern: string): string[] {
  const patterns = [pattern]
  for (let at = 0, left = MAX_EXPANSIONS; at < patterns.length && left > 0;) {
    const current = patterns[at]!
    const braces = current.length <= MAX_VALUE_LENGTH && BRACES.exec(current)
    if (!braces) {
      at++
      continue
    }
    const choices = braces[1]!.split(',').map((choice) => current.replace(BRACES, () => choice))
    patterns.splice(at, 1, ...choices)
    left -= choices.length
  }
  return patterns
}

export const expandHome = (pattern: string): string =>
  pattern.replace(/^~(?=\/|$)/, () => quote(homedir().replaceAll('\\', '/')))

/** The arguments that bash makes of one word, short of matching globs. */
export function expandWord(raw: RawWord): Word[] {
  const pieces = raw.pattern.includes(BREAK)
    ? raw.pattern.split(BREAK).filter(Boolean)
    : [raw.pattern]
  return pieces.flatMap(expandBraces).map((piece) => {
    const pattern = expandHome(piece)
    const unquoted = pattern.replace(/\\[^]/g, '_')
    return {
      text: unquote(pattern),
      isKnown: raw.isKnown && !/^~|\{[^{},]*,/.test(unquoted),
      glob: /[*?]|\[[^[\]]+\]/.test(unquoted) ? pattern : undefined,
    }
  })
}
