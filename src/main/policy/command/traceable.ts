import type { Node } from 'web-tree-sitter'
import { literalOutput, misleadsOldBash, readHeredoc } from './heredoc.ts'
import { isLocalName } from './variables.ts'

/** Text that tree-sitter and bash read differently, mostly over what counts as white space. */
const AMBIGUOUS = /[\0-\b\v-\x1f\x7f\ufeff]|\n\\|\S\\\n|(?<![\p{L}\d])\\[ \t]|[=:]~|\}[<>]/u
/** The start of something that runs, in text that the grammar took for literal. */
const HIDES_CODE = /`|\$[({[]/
const SIMPLE_EXPANSION = /^\$\{(#?\w+((:?[-+]|%%?|##?)[\w./* -]*)?|PIPESTATUS\[[\d@]\])\}$/
const OPERAND = String.raw`(?:[\w./*-]+|"[\w./ -]*\$?[\w?]*[\w./ -]*"|\$[\w?]+)`
const UNARY_TEST = `(! )?-[defnrsxzL] ${OPERAND}`
/** Other tests can evaluate a variable's value, or hide a redirection. */
const SIMPLE_TEST = new RegExp(
  String.raw`^\[ ${UNARY_TEST} \]$|^\[\[ ${UNARY_TEST}( (&&|\|\|) ${UNARY_TEST})* \]\]$|^\[ ${OPERAND} (!?=|==|-eq|-ne|-[gl][te]) ${OPERAND} \]$`,
)
const SIMPLE_REDIRECT = /^(?:[12]?>&[12](?![^\s])|(?:[12&]?>>?|<)(?![&<>|]))/

/** Syntax that starts nothing but the commands within it. */
const STRUCTURE = new Set(
  `program list pipeline subshell redirected_statement negated_command do_group
  while_statement if_statement elif_clause else_clause case_statement case_item command command_name
  process_substitution variable_assignment variable_assignments number string concatenation
  simple_expansion variable_name special_variable_name brace_expression file_descriptor
  herestring_redirect heredoc_start heredoc_end`.split(/\s+/),
)

/** Whether the grammar gave a here-document the lines that bash would, and they run nothing. */
function isPlainHeredoc(node: Node, source: string): boolean {
  const start = node.children.find(({ type }) => type === 'heredoc_start')
  const [, quote, delimiter] = /^(['"]?)(\w+)\1$/.exec(start?.text.trim() ?? '') ?? []
  if (!start || !delimiter || !node.text.startsWith('<<')) return false
  if (!/[ \t\n;&|>]/.test(source[start.endIndex] ?? '')) return false
  const from = source.indexOf('\n', start.endIndex) + 1
  const header = node.children.filter(({ type }) => !/^heredoc_(body|end)$/.test(type))
  if (from === 0 || header.some(({ endIndex }) => endIndex >= from)) return false
  const heredoc = readHeredoc(source.slice(from), delimiter, node.text.startsWith('<<-'))
  if (!heredoc || from + heredoc.end !== node.endIndex) return false
  if (source.slice(0, from).includes('$(') && misleadsOldBash(heredoc.body)) return false
  return Boolean(quote) || !(HIDES_CODE.test(heredoc.body) || heredoc.body.includes('\\\n'))
}

/** The grammar can skip a lone `-`. Where it is a command's last word, the reader puts it back. */
function dropsText({ type, children }: Node, source: string): boolean {
  if (type === 'string') return false
  return children.slice(1).some((child, at) => {
    const gap = source.slice(children[at]!.endIndex, child.startIndex)
    const isRestored = type === 'redirected_statement' && at === 0 && /^ +- +$/.test(gap)
    return !isRestored && !/^(\s|\\\n)*$/.test(gap)
  })
}

/**
 * Whether every command that bash would start is a `command` in this tree. Rules rest on this, so
 * syntax counts only if it is listed here.
 */
export function isTraceable(root: Node, source: string): boolean {
  let shellText = ''
  let at = 0
  /** What is only text may hold anything. */
  function skip({ startIndex, endIndex }: Node): true {
    shellText += `${source.slice(at, startIndex)}''`
    at = endIndex
    return true
  }

  function visit(node: Node): boolean {
    const within = () => !dropsText(node, source) && node.namedChildren.every(visit)
    switch (node.type) {
      case 'program':
        return !node.children.some(({ type }) => type === ';;') && within()
      case 'comment':
        // Bash takes a `#` that touches a word for part of it.
        return /^$|[\s;&|]/.test(source[node.startIndex - 1] ?? '')
      case 'raw_string':
        return /^'[^'\0]*'$/.test(node.text) && skip(node)
      case 'heredoc_body':
        return skip(node)
      case 'heredoc_redirect':
        return isPlainHeredoc(node, source) && within()
      case 'file_redirect':
        return SIMPLE_REDIRECT.test(node.text) && !node.text.includes('\n') && within()
      case 'extglob_pattern':
        return /^[\w.*?/-]+$/.test(node.text)
      case 'word':
      case 'string_content':
        return !HIDES_CODE.test(node.text.replace(/\\[^]/g, ''))
      case 'ansi_c_string':
        return /^\$'(?:[^'\\]|\\[^'\\])*'$/.test(node.text)
      case 'expansion':
        return SIMPLE_EXPANSION.test(node.text.trimStart())
      case 'arithmetic_expansion':
        return /^\s*\$\(\([\d\s+*/%-]*\)\)$/.test(node.text)
      case 'command_substitution':
        if (literalOutput(node.text) !== undefined) return skip(node)
        return /^\s*(\$\((?!\()|`[\w ./-]+`$)/.test(node.text) && within()
      case 'test_command':
        return SIMPLE_TEST.test(node.text)
      case 'compound_statement':
        return /^\{\s/.test(node.text) && within()
      case 'for_statement':
        return isLocalName(/^for (\w+) in /.exec(node.text)?.[1] ?? '') && within()
      case 'declaration_command':
      case 'unset_command':
        return (
          /^(export|unset) /.test(node.text) &&
          node.namedChildren.every(({ type }) => type.startsWith('variable_')) &&
          within()
        )
      default:
        return STRUCTURE.has(node.type) && within()
    }
  }

  return (
    visit(root) &&
    source.slice(0, root.startIndex).trim() === '' &&
    !AMBIGUOUS.test(shellText + source.slice(at))
  )
}
