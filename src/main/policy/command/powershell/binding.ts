// Gives a cmdlet's arguments to its parameters as PowerShell does, and writes them in one form:
// the proper name, then the files, then `-Name` or `-Name:value` for the rest.
import { posix } from 'node:path'
import { literal, type Word } from '../words.ts'
import type { Cmdlet } from './cmdlets.ts'
import type { Node } from './parser.ts'
import { itemsOf, namesProvider, pathFrom, unknown, valueOf, type Variables } from './values.ts'

/** Each parameter that was given, with its values. A switch has none. */
export type Bound = Map<string, Node[]>

export interface Binding {
  bound: Bound
  /** Arguments that were not understood. */
  rest: Node[]
}

const COMMON = 'ErrorAction WarningAction'
/** These stand for one another. */
const SAME = [/^(Path|FilePath|LiteralPath)$/, /^(Property|FilterScript)$/]
/** Where a pattern is not matched against files, or must match only one. */
const ONE_FILE = /^(Destination|NewName|FilePath|OutFile)$/
const PLAIN_PROPERTY = /^((Full|Base|File|Directory)?Name|Length|Extension|Line|Path|Value|Count)$/i

const listOf = (names = ''): string[] => names.split(' ').filter(Boolean)

/** `parameters` are all that the cmdlet really has, since a short form must match only one. */
export function parameterNamed(written: string, parameters: string[][]): string | undefined {
  const wanted = written.toLowerCase()
  const having = (test: (name: string) => boolean) =>
    parameters.filter((names) => names.some((name) => test(name.toLowerCase())))
  const [exact] = having((name) => name === wanted)
  const begun = having((name) => name.startsWith(wanted))
  return (exact ?? (begun.length === 1 ? begun[0] : undefined))?.[0]
}

export function bind(cmdlet: Cmdlet, parameters: string[][], args: Node[]): Binding {
  const bound: Bound = new Map()
  const rest: Node[] = []
  const unnamed: Node[] = []
  const valued = [cmdlet.paths, cmdlet.valued, COMMON].flatMap(listOf)
  for (let at = 0; at < args.length; at++) {
    const node = args[at]!
    if (node.type !== 'CommandParameter') {
      ;(/^@\w/.test(node.text) ? rest : unnamed).push(node)
      continue
    }
    const name = parameterNamed(node.detail, parameters) ?? ''
    const [attached] = node.children
    const value = attached ?? args[at + 1]
    const isNew = !bound.has(name)
    if (name === 'Confirm' && attached?.text.toLowerCase() === '$false') continue
    if (isNew && !attached && listOf(cmdlet.switches).includes(name)) bound.set(name, [])
    else if (isNew && valued.includes(name) && value && value.type !== 'CommandParameter') {
      bound.set(name, itemsOf(value))
      if (!attached) at++
    } else rest.push(node)
  }
  for (const slot of listOf(cmdlet.positional)) {
    const name = slot.replace('...', '')
    const kin = SAME.find((names) => names.test(name))
    if (bound.keys().some((given) => given === name || kin?.test(given))) continue
    const taken = unnamed.splice(0, slot === name ? 1 : Infinity)
    if (taken.length > 0) bound.set(name, taken.flatMap(itemsOf))
  }
  return { bound, rest: [...rest, ...unnamed] }
}

/** Whether a value makes it do something else than the table says. */
export function changesMeaning(name: string, cmdlet: Cmdlet, bound: Bound, variables: Variables) {
  const values = (names?: string) =>
    listOf(names).flatMap((each) => (bound.get(each) ?? []).map((node) => valueOf(node, variables)))
  const isOdd = (names: string, plain: RegExp) =>
    values(names).some(({ text, isKnown }) => !isKnown || !plain.test(text))
  // `ForEach-Object Delete` calls the method of that name.
  const callsMethod = ['Process', 'Begin', 'End']
    .flatMap((each) => bound.get(each) ?? [])
    .some(({ type, text }) => type !== 'ScriptBlockExpression' && !PLAIN_PROPERTY.test(text))
  return (
    callsMethod ||
    values(cmdlet.paths).some(({ text, isKnown }) => isKnown && namesProvider(text)) ||
    values('Destination NewName').length > 1 ||
    isOdd('ItemType', /^(file|directory)$/i) ||
    isOdd('Filter NewName', /^(?!\.\.)[^\\/:]+$/) ||
    (name === 'Get-Command' && isOdd('Name', /^[\w.-]+$/)) ||
    isOdd('Uri', /^https?:\/\//i) ||
    (name === 'Rename-Item' && !bound.has('NewName'))
  )
}

/** The files of its first parameter, and then where they go. */
export function filesOf(name: string, cmdlet: Cmdlet, bound: Bound, variables: Variables) {
  const sources: Word[] = []
  const destinations: Word[] = []
  for (const parameter of listOf(cmdlet.paths)) {
    for (const node of bound.get(parameter) ?? []) {
      const path = pathFrom(valueOf(node, variables), parameter !== 'LiteralPath')
      const isOne = ONE_FILE.test(parameter) || /^New-Item$|-Location$/.test(name)
      const word = isOne && path.glob ? unknown(path.text) : path
      if (parameter === 'NewName') {
        const [old = unknown('…')] = sources
        const text = posix.join(posix.dirname(old.text), word.text)
        destinations.push({ text, isKnown: word.isKnown && old.isKnown && !old.glob })
      } else (/^(Destination|OutFile)$/.test(parameter) ? destinations : sources).push(word)
    }
  }
  if (bound.has('OutFile')) destinations.unshift(literal('-OutFile'))
  else if (cmdlet.paths?.includes('Destination') && destinations.length === 0) {
    destinations.push(literal('.'))
  }
  return { sources, destinations }
}

/** The other values name no file and no program, so it does not matter what they come to. */
export function optionsOf(cmdlet: Cmdlet, bound: Bound, variables: Variables): Word[] {
  const paths = listOf(cmdlet.paths)
  return [...bound].flatMap(([name, nodes]) => {
    if (paths.includes(name)) return []
    const text = nodes.map((node) => valueOf(node, variables).text).join(',')
    if (name === 'Uri') return literal(text)
    if (nodes.length === 0) return literal(`-${name}`)
    return literal(`-${name}:${name === 'ItemType' ? text.toLowerCase() : text}`)
  })
}
