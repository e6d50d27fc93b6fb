// The arguments that PowerShell passes to a program.
import { homedir } from 'node:os'
import { TRANSPARENT } from '../behaviour.ts'
import { programName } from '../options.ts'
import { PROGRAMS } from '../programs.ts'
import { literal, type Word } from '../words.ts'
import type { Dialect, Node } from './parser.ts'
import { itemsOf, unknown, valueOf, type Variables, withWildcards } from './values.ts'

/** Programs of the table that are the same on Windows. Its `find`, `sort` and `timeout` are not. */
const PORTABLE =
  /^(git|rg|fd|jq|curl|tar|ssh|scp|gh|whoami|taskkill|nslookup|ping|p?np[mx]|yarn|bunx?|cargo|go|dotnet|mvn|gradle|swift|py(thon3?|test)|pip3?|uvx?|poetry|vitest|jest|tsc|eslint|prettier|ruff|mypy|c?make|ninja|rimraf|twine|gem|bundle|docker)$/
/** Any other name may be a batch file, as `npm` is. */
const SURELY_PROGRAM = /^(git|rg|node|cargo|go|dotnet|curl|tar)$|\.exe$/i
/** A batch file's arguments are read again by cmd, for which these are syntax. */
const CMD_SYNTAX = /["%&|<>^\r\n]/
/** Passed without escaping, these move the borders between arguments. */
const BREAKS_QUOTING = /^$|"|\s[^]*\\$/
const SHARE = /(^|=|^-\w)[\\/]{2}[^\s\\/]+[\\/]/
/** The start of a path that Git Bash, and so `pathOf`, takes for another. */
const GIT_BASH_PATH = /(^|=|^-\w)\/([a-z]\/|tmp\b)/i

/** `NPM.cmd` is `npm`, to a rule. */
export function nativeName(word: Word): Word {
  const name = programName(word)
  const isBare = word.isKnown && /^[\w-]+(\.(exe|cmd))?$/i.test(word.text)
  return isBare && PORTABLE.test(name) ? literal(name) : word
}

/** Whether the table's entry of that name may be for another program. */
export const isNamesake = (word: Word): boolean =>
  !PORTABLE.test(programName(word)) &&
  (PROGRAMS.has(programName(word)) || TRANSPARENT.test(programName(word)) || word.text === 'read')

function wordsOf(node: Node, variables: Variables): Word[] {
  if (node.type === 'ArrayLiteral') {
    return itemsOf(node).map((item) => unknown(valueOf(item, variables).text))
  }
  if (node.type === 'ConstantExpression') return [literal(node.text)]
  if (node.type === 'CommandParameter') {
    // A typographic dash marks a parameter too, and versions differ over what is passed for it.
    const isKnown = /^-[\w=:/\\.,@+~-]*$/.test(node.text) && !/:.*[,@~]/.test(node.text)
    return [{ text: `-${node.text.slice(1)}`, isKnown: isKnown && !GIT_BASH_PATH.test(node.text) }]
  }
  const { text, isKnown } = valueOf(node, variables)
  // Only newer versions put the home folder in for `~`.
  if (/^~([\\/]|$)/.test(text)) return [unknown(homedir() + text.slice(1))]
  const isPlain = !SHARE.test(text) && !GIT_BASH_PATH.test(text) && !/^[a-z]:(?![\\/])/i.test(text)
  // Programs on Windows match wildcards themselves, quoted or not.
  return [isKnown && isPlain ? withWildcards(text) : unknown(text)]
}

export interface NativeArguments {
  words: Word[]
  /** The program may get other words than these, or cmd may run a part of them. */
  isDoubtful: boolean
}

export function nativeArguments(
  program: Word,
  args: Node[],
  variables: Variables,
  { passesQuotes }: Dialect,
): NativeArguments {
  const words = args.flatMap((node) => wordsOf(node, variables))
  const stop = words.findIndex(({ text }) => text === '--%')
  if (stop >= 0) {
    const verbatim = words.slice(stop + 1).flatMap(({ text }) => text.match(/[^\s"]+/g) ?? [])
    return { words: [...words.slice(0, stop), ...verbatim.map(unknown)], isDoubtful: true }
  }
  const isProgram = SURELY_PROGRAM.test(program.text)
  const isMangled = ({ text }: Word) =>
    (!isProgram && CMD_SYNTAX.test(text)) ||
    (!(isProgram && passesQuotes) && BREAKS_QUOTING.test(text))
  // `-Da.b=c` and `"a"b` are two arguments each, which their writer did not mean.
  const isSplit = args.some((node, at) => node.start === args[at - 1]?.end)
  return { words, isDoubtful: isSplit || words.some((word) => word.isKnown && isMangled(word)) }
}
