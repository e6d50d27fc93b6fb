import { homedir } from 'node:os'
import grammarPath from 'tree-sitter-bash/tree-sitter-bash.wasm?asset'
import type { Node, Parser } from 'web-tree-sitter'
import runtimePath from 'web-tree-sitter/web-tree-sitter.wasm?asset'
import { literalOutput } from './heredoc.ts'
import { reword } from './reword.ts'
import { type Script, type SimpleCommand, type Statement, UNREADABLE } from './script.ts'
import { isTraceable } from './traceable.ts'
import {
  expandWord,
  joinRaw,
  literal,
  type RawWord,
  readWord,
  textsOf,
  type Variables,
} from './words.ts'

const MAX_DEPTH = 400
const MAX_NODES = 20_000
const MAX_PARSE_MS = 500

const SUBSHELLS = new Set(['subshell', 'command_substitution', 'process_substitution'])
const PLAIN_WORD =
  /^(?:[^\s\\'"$`;&|<>(){}]|\{[\w@^-]*\}|\\.|'[^']*'|"(?:[^"\\$`]|\\.|\$(?="))*")+$/
const BACKTICKS = /(?<!\\)`((?:\\[^]|[^\\`])*)`/g

let loading: Promise<Parser> | undefined

export function loadBashParser(): Promise<Parser> {
  return (loading ??= import('web-tree-sitter').then(async ({ Language, Parser }) => {
    await Parser.init({ locateFile: () => runtimePath })
    return new Parser().setLanguage(await Language.load(grammarPath))
  }))
}

export function parseBash(parser: Parser, source: string): Script {
  const script = parseAsWritten(parser, source)
  if (script.isParsed) return script
  const { text, hereStrings = -1 } = reword(source)
  const second = text === source ? script : parseAsWritten(parser, text, hereStrings)
  return second.isParsed ? second : script
}

function parseAsWritten(parser: Parser, source: string, hereStrings?: number): Script {
  const deadline = performance.now() + MAX_PARSE_MS
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline })
  if (!tree) {
    parser.reset()
    return UNREADABLE
  }
  try {
    const { rootNode } = tree
    if (rootNode.descendantCount > MAX_NODES) return UNREADABLE
    const reader = new TreeReader(parser, source)
    const statements = reader.read(rootNode)
    const isParsed = reader.isParsed && !rootNode.hasError
    const isFaithful =
      hereStrings === undefined ||
      hereStrings === rootNode.descendantsOfType('herestring_redirect').length
    const isTraced = isParsed && isFaithful && reader.isTraced && isTraceable(rootNode, source)
    return { statements, isParsed, isTraced }
  } finally {
    tree.delete()
  }
}

function edgeCommand(statements: Statement[], edge: 0 | -1): SimpleCommand | undefined {
  const statement = statements.at(edge)
  return Array.isArray(statement) ? edgeCommand(statement, edge) : statement
}

const blankCommand = (source: string): SimpleCommand => ({
  source,
  words: [],
  redirects: [],
  assigns: [],
})

const isMessage = ({ type, text }: Node): boolean =>
  type === 'string' && literalOutput(text.slice(1, -1)) !== undefined
const isLiteral = (node: Node): boolean => PLAIN_WORD.test(node.text) || isMessage(node)

/** Finds every simple command of a syntax tree, in the order in which they would start. */
class TreeReader {
  isTraced = true
  isParsed = true
  readonly #parser: Parser
  readonly #source: string
  readonly #variables: Variables = new Map([['HOME', literal(homedir())]])
  #depth = 0

  constructor(parser: Parser, source: string) {
    this.#parser = parser
    this.#source = source
  }

  read(node: Node): Statement[] {
    if (this.#depth >= MAX_DEPTH) {
      this.isParsed = false
      return []
    }
    this.#depth++
    const statements = this.#readByType(node)
    this.#depth--
    return statements
  }

  #readByType(node: Node): Statement[] {
    const { type } = node
    if (type === 'command') return this.#command(node)
    switch (type) {
      case 'test_command':
        return [...this.#children(node), { ...blankCommand(node.text), words: [literal('test')] }]
      case 'pipeline':
        return this.#pipeline(node)
      case 'redirected_statement':
        return this.#redirected(node)
      case 'variable_assignment':
        return [...this.#children(node), this.#assignment(node)]
      case 'declaration_command':
      case 'unset_command':
        return [...this.#children(node), ...this.#declared(node)]
      case 'for_statement':
        this.#loopOver(node)
        return this.#children(node)
      case 'word':
      case 'regex':
        return this.#backticks(node.text)
      default:
        return SUBSHELLS.has(type) || type === 'function_definition'
          ? [this.#children(node)]
          : this.#children(node)
    }
  }

  #children(node: Node): Statement[] {
    return node.children.flatMap((child) => this.read(child))
  }

  #declared(node: Node): SimpleCommand[] {
    const names = node.namedChildren.filter(({ type }) => type === 'variable_name')
    if (names.length === 0) return []
    return [{ ...blankCommand(node.text), assigns: names.map(({ text }) => text) }]
  }

  /** The grammar overlooks backticks in here-documents and inside `${}`. */
  #backticks(text: string): Statement[] {
    return Array.from(text.matchAll(BACKTICKS), ([, inner]) => {
      const script = parseBash(this.#parser, inner!)
      this.isParsed &&= script.isParsed
      return script.statements
    })
  }

  #loopOver(loop: Node): void {
    const name = loop.childForFieldName('variable')?.text ?? ''
    const text = textsOf(this.#words(loop.childrenForFieldName('value'))).join(' ')
    this.#variables.set(name, { text: text || `$${name}`, isKnown: false })
  }

  #assignment(node: Node): SimpleCommand {
    const command = blankCommand(node.text)
    this.#addSetting(node, command)
    this.#set(node)
    return command
  }

  #addSetting(assignment: Node, command: SimpleCommand): void {
    const name = assignment.childForFieldName('name')?.text ?? ''
    const value = assignment.childForFieldName('value')
    const text = value ? textsOf(this.#words([value])).join(' ') : ''
    command.assigns.push(name)
    command.settings = [...(command.settings ?? []), `${name}=${text}`]
    if (!PLAIN_WORD.test(assignment.text) || assignment.text.includes('+=')) command.isOpaque = true
  }

  #set(assignment: Node): void {
    const name = assignment.childForFieldName('name')?.text ?? ''
    const value = assignment.childForFieldName('value')
    const words = value ? expandWord(readWord(value, this.#variables)) : []
    // Whether any other assignment holds depends on how the script runs.
    const isCertain = !this.#variables.has(name) && assignment.parent?.type === 'program'
    const isKnown = isCertain && words.every((word) => word.isKnown && !word.glob)
    this.#variables.set(name, { text: textsOf(words).join(' '), isKnown })
  }

  #pipeline(node: Node): Statement[] {
    let isPiped = false
    return node.children.flatMap((child) => {
      const stage = this.read(child)
      const first = edgeCommand(stage, 0)
      if (first && isPiped) first.isPiped = true
      isPiped ||= child.type.startsWith('|')
      // The grammar reads `cd a && b > f | c` with the list as the first stage.
      return child.type === 'redirected_statement' ? stage : [stage]
    })
  }

  #redirected(node: Node): Statement[] {
    const body = node.childForFieldName('body')
    const statements = body ? this.read(body) : []
    const own = body ? edgeCommand(statements, -1) : undefined
    const command = own ?? blankCommand('')
    const redirects = node.namedChildren.filter(({ type }) => type.endsWith('_redirect'))
    // The grammar skips the dash of `python - <<EOF`.
    const gap = this.#source.slice(body?.endIndex ?? 0, body ? redirects[0]?.startIndex : 0)
    if (gap.trim() === '-') command.words.push(literal('-'))
    const nested = redirects.flatMap((redirect) => this.#redirect(redirect, command))
    const written = this.#source.slice(body?.endIndex ?? node.startIndex, node.endIndex)
    command.source += written.split('\n', 1)[0]
    return [...statements, ...(own ? [] : [command]), ...nested]
  }

  /** Adds a redirection to `command`, and returns the commands inside it. */
  #redirect(node: Node, command: SimpleCommand): Statement[] {
    if (node.type === 'heredoc_redirect') return this.#heredoc(node, command)
    const operator = node.children.find((child) => !child.isNamed)?.type ?? ''
    const named = node.namedChildren.filter(({ type }) => type !== 'file_descriptor')
    const words = this.#words(named)
    // The grammar takes the arguments that follow a redirection for more of its targets.
    const target = operator.endsWith('-') ? undefined : words.shift()
    command.words.push(...words)
    // A variable's value is only a guess at where the output goes.
    if (target && !isLiteral(named[0]!)) target.isKnown = false
    if (!named.slice(operator === '<<<' ? 0 : 1).every(isLiteral)) command.isOpaque = true
    if (operator === '<<<') command.input = target?.text
    else if (target && !(operator.endsWith('&') && /^(\d+|-)$/.test(target.text))) {
      const writes = operator.endsWith('>>') ? 'changes' : 'overwrites'
      command.redirects.push({ kind: operator.includes('>') ? writes : 'reads', target })
    }
    return named.flatMap((child) => this.read(child))
  }

  #heredoc(node: Node, command: SimpleCommand): Statement[] {
    const start = node.children.find(({ type }) => type === 'heredoc_start')
    const args = node.childrenForFieldName('argument')
    command.words.push(...this.#words(args))
    if (!args.every(isLiteral)) command.isOpaque = true
    return node.namedChildren.flatMap((child) => {
      if (child.type.endsWith('_redirect')) return this.#redirect(child, command)
      if (child.type !== 'heredoc_body') return this.read(child)
      command.input = child.text
      if (/['"\\]/.test(start?.text ?? '')) return []
      if (/[$`\\]/.test(child.text)) command.isOpaque = true
      return [...this.#children(child), ...this.#backticks(child.text)]
    })
  }

  /** Pieces with only a line continuation between them are one word. */
  #words(nodes: Node[]) {
    const words: RawWord[][] = []
    nodes.forEach((node, index) => {
      const piece = readWord(node, this.#variables)
      if (index > 0 && this.#gap(nodes[index - 1]!, node) === '') words.at(-1)!.push(piece)
      else words.push([piece])
    })
    return words.map(joinRaw).flatMap(expandWord)
  }

  #gap(before: Node, after: Node): string {
    const start = after.endIndex - after.text.trimStart().length
    return this.#source.slice(before.endIndex, start).replaceAll('\\\n', '')
  }

  #command(node: Node): Statement[] {
    // The grammar runs on into the next line when that begins with a backslash.
    const lines: Node[][] = [[]]
    node.children.forEach((child, index, children) => {
      const gap = index > 0 ? this.#gap(children[index - 1]!, child) : ' '
      if (!/^[ \t]+$/.test(gap)) this.isTraced = false
      if (gap.includes('\n')) lines.push([])
      lines.at(-1)!.push(child)
    })
    return lines.flatMap((line) => this.#simpleCommand(line))
  }

  #simpleCommand(nodes: Node[]): Statement[] {
    const end = nodes.at(-1)?.endIndex ?? 0
    const command = blankCommand(this.#source.slice(nodes[0]?.startIndex, end).trim())
    command.isGuard = /^\s*(&&|\|\|\s*(exit|return))/.test(this.#source.slice(end, end + 40))
    const isRedirect = ({ type }: Node) => type.endsWith('_redirect')
    const isAssignment = ({ type }: Node) => type === 'variable_assignment'
    command.words = this.#words(nodes.filter((node) => !isRedirect(node) && !isAssignment(node)))
    // `read A` and its like give a variable a new value.
    for (const { text } of command.words) if (text !== 'HOME') this.#variables.delete(text)
    const nested = nodes.flatMap((node) => {
      if (isRedirect(node)) return this.#redirect(node, command)
      if (isAssignment(node)) this.#addSetting(node, command)
      if (isLiteral(node)) return []
      command.isOpaque = true
      return node.type === 'word' || SUBSHELLS.has(node.type)
        ? this.read(node)
        : this.#children(node)
    })
    return [...nested, command]
  }
}
