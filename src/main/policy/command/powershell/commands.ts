// Turns one command of a pipeline into the policy's form.
import type { SimpleCommand } from '../script.ts'
import { literal, textsOf, type Word } from '../words.ts'
import { bind, type Bound, changesMeaning, filesOf, optionsOf } from './binding.ts'
import { type Cmdlet, cmdletNamed, CMDLETS } from './cmdlets.ts'
import { isNamesake, nativeArguments, nativeName } from './natives.ts'
import type { Dialect, Node } from './parser.ts'
import { descendantsOf, slashed, unknown, valueOf, type Variables } from './values.ts'

/** What comes down a pipe. Cmdlets open the files that they are given there. */
export type Flow = 'text' | 'anything' | { under: Word[]; isAll: boolean; isItself?: boolean }

export interface Stage {
  command: Omit<SimpleCommand, 'source' | 'redirects' | 'assigns'>
  gives: Flow
  /** No rule may answer for it. */
  isDoubtful?: boolean
}

interface Scope {
  dialect: Dialect
  variables: Variables
}

const CMDLET_NAME = /^[a-z]+-[a-z]+$/i
const NARROWS = ['Filter', 'Include', 'Exclude', 'File', 'Directory', 'Hidden']

/** Whether these expressions can yield no file. `given` is what `$_` stands for in their blocks. */
export const holdsOnlyText = (nodes: Node[], given: Flow | undefined): boolean =>
  nodes.flatMap(descendantsOf).every(({ type, detail }) => {
    if (type !== 'VariableExpression') return type !== 'Command'
    return /^(true|false|null)$/i.test(detail) || (given === 'text' && /^(_|psitem)$/i.test(detail))
  })

function flowAfter(cmdlet: Cmdlet, bound: Bound, sources: Word[], given: Flow | undefined): Flow {
  if (!cmdlet.gives) return 'text'
  if (cmdlet.gives === 'files') {
    if (bound.has('Name')) return 'text'
    const under = sources.length > 0 ? sources : [literal('.')]
    return {
      under,
      isAll: !NARROWS.some((name) => bound.has(name)),
      isItself: cmdlet === CMDLETS['Get-Item'],
    }
  }
  const picks =
    bound.has('ExpandProperty') || (bound.has('Property') && cmdlet === CMDLETS['Select-Object'])
  if (cmdlet.gives === 'some' && !picks) {
    return typeof given === 'object' ? { ...given, isAll: false } : (given ?? 'text')
  }
  const isText = (given ?? 'text') === 'text' && sources.length === 0
  // Outside a block, and in those for before and after, `$_` is an outer pipeline's.
  const isOwn = (name: string, node: Node) => !/^(Begin|End)$/.test(name) && /^@?\{/.test(node.text)
  const isPlain = [...bound].every(([name, nodes]) =>
    nodes.every((node) => holdsOnlyText([node], isOwn(name, node) ? given : undefined)),
  )
  return isText && isPlain ? 'text' : 'anything'
}

/** The operands that a cmdlet takes from the pipe. */
function pipedOperands(name: string, given: Flow): Word[] {
  if (given === 'text' && name === 'Select-String') return []
  if (typeof given !== 'object') return [unknown('…')]
  if (/^(Select-String|Get-Content|Get-FileHash)$/.test(name)) return given.under
  if (given.isItself) return given.under.map((word) => ({ ...word, isKnown: false }))
  return given.under.map(({ text, glob }) => {
    const start = text.replace(/\/$/, '')
    if (!given.isAll) return unknown(`${start}/…`)
    return glob ? { ...unknown(text), glob } : { ...unknown(`${start}/*`), glob: `${start}/*` }
  })
}

function knownCmdlet(name: string, args: Node[], given: Flow | undefined, scope: Scope): Stage {
  const { dialect, variables } = scope
  const cmdlet = CMDLETS[name]!
  const { bound, rest } = bind(cmdlet, dialect.parameters[name] ?? [], args)
  const { sources, destinations } = filesOf(name, cmdlet, bound, variables)
  const piped = given && cmdlet.takesFiles ? pipedOperands(name, given) : []
  const lacksPath = sources.length === 0 && !cmdlet.takesFiles && /Path/.test(cmdlet.paths ?? '')
  const files = [...sources, ...piped, ...(lacksPath ? [unknown('…')] : []), ...destinations]
  const words = [
    literal(name),
    ...files,
    ...optionsOf(cmdlet, bound, variables),
    ...rest.map((node) => unknown(slashed(valueOf(node, variables).text))),
  ]
  const isGuessed =
    rest.length > 0 ||
    (given !== undefined && cmdlet.obeysPipe === true) ||
    changesMeaning(name, cmdlet, bound, variables)
  const sent = bound.has('Uri')
    ? [...bound.values()].flat().map((node) => valueOf(node, variables))
    : []
  return {
    command: {
      words,
      isCmdlet: true,
      isGuessed,
      isOpaque: [...files, ...sent].some(({ isKnown }) => !isKnown),
      readsPipedFiles: piped.length > 0,
    },
    gives: isGuessed ? 'anything' : flowAfter(cmdlet, bound, [...sources, ...piped], given),
    isDoubtful: isGuessed,
  }
}

/** What a cmdlet does with the objects that it is given is in none of its words. */
function otherCmdlet(name: string, args: Node[], isPiped: boolean, { variables }: Scope): Stage {
  const words = args.flatMap((node): Word[] => {
    if (node.type === 'ArrayLiteral') return node.children.map((item) => valueOf(item, variables))
    if (node.type !== 'CommandParameter') return [valueOf(node, variables)]
    return [literal(`-${node.detail}`), ...node.children.map((item) => valueOf(item, variables))]
  })
  const isOpaque = isPiped || words.some(({ isKnown }) => !isKnown)
  return {
    command: { words: [literal(name), ...words], isCmdlet: true, isOpaque },
    gives: 'anything',
    // Such a parameter sets a variable.
    isDoubtful: textsOf(words).some((text) =>
      /^-([eiopw]v$|(out|pipeline|error|warning|information)v)/i.test(text),
    ),
  }
}

function program(name: Word, args: Node[], { variables, dialect }: Scope): Stage {
  const { words, isDoubtful } = nativeArguments(name, args, variables, dialect)
  const all = [nativeName(name), ...words]
  const isGuessed = isDoubtful || isNamesake(name)
  const isScript = !name.isKnown || /\.ps1$/i.test(name.text)
  return {
    command: { words: all, isGuessed, isOpaque: all.some(({ isKnown }) => !isKnown) },
    gives: isScript ? 'anything' : 'text',
    isDoubtful,
  }
}

/** `given` is undefined for the first command of a pipeline. */
export function readCommand(
  [first, ...args]: Node[],
  given: Flow | undefined,
  scope: Scope,
): Stage {
  const written = valueOf(first!, scope.variables)
  if (!written.isKnown) return program(written, args, scope)
  if (/^(mkdir|md)$/i.test(written.text)) {
    // On Windows this is a function that calls New-Item.
    const stage = knownCmdlet('New-Item', args, given, scope)
    stage.command.words.push(literal('-ItemType:directory'))
    return stage
  }
  const name = cmdletNamed(written.text, scope.dialect.aliases)
  if (name && Object.hasOwn(CMDLETS, name)) return knownCmdlet(name, args, given, scope)
  if (name) return otherCmdlet(name, args, given !== undefined, scope)
  const native = program(written, args, scope)
  if (!CMDLET_NAME.test(written.text)) return native
  // `Get-Service` and `docker-compose` look alike.
  const stage = otherCmdlet(written.text, args, given !== undefined, scope)
  return {
    ...stage,
    isDoubtful: stage.isDoubtful || (native.isDoubtful && !stage.command.isOpaque),
  }
}
