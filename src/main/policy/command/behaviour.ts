import { hasOption, operandsOf, programName, skipOptions, valuesOf } from './options.ts'
import {
  type Activity,
  type FileAction,
  GLOBAL_OPTIONS,
  type Program,
  PROGRAMS,
} from './programs.ts'
import type { SimpleCommand } from './script.ts'
import { literal, type Word } from './words.ts'
import { foundBy } from './wrappers.ts'

export interface FileUse {
  action: FileAction
  target: Word
  /** Where `target` is a folder, the names that are put into it. */
  sources?: Word[]
}

/** What one invocation would do, as far as its words show. */
export interface Behaviour {
  activities: Activity[]
  files: FileUse[]
  /** Options that a rule allows only if it names them, such as `find`'s `-delete`. */
  riskyOptions: string[]
  /** How many of its words a suggested rule keeps. Left out, all of them. */
  prefix?: number
}

/** A command, and the commands that it runs in turn. */
type Command = SimpleCommand & { inner: SimpleCommand[] }

const SYSTEM_PROGRAM = /^(\/(usr\/)?s?bin\/)?[^\\/]+$/
const NO_FILE = /^(-|nul|\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+))$/i
/** Printing lines or replacing text. Other sed scripts can write files and run commands. */
const SIMPLE_SED =
  /^(?:[\d,$]*[pdq]|s([/|#])(?:(?!\1)[^\\\n]|\\.)*\1(?:(?!\1)[^\\\n]|\\.)*\1[gip\d]*)$/
/** Arithmetic, subscripts and prompt expansion run commands that a variable's value holds. */
const EVALUATES = /\$\(\(|\$\[|\$\{[^}]*[[@!:]/
/** Arithmetic on numbers alone reads no variable. */
const PLAIN_ARITHMETIC = /\$\(\([\d\s+*/%-]*\)\)/g
/** Wrappers that do nothing but run their command. */
const TRANSPARENT =
  /^(!|builtin|command|env|eval|exec|nice|setsid|stdbuf|timeout|xargs|(ba|da|z)?sh)$/

function lookUp(words: Word[]): { program?: Program; args: Word[]; globals: Word[] } {
  const name = programName(words[0]).replace(/^(mkfs|newfs)[._].*/, 'mkfs')
  const at = skipOptions(words, 1, GLOBAL_OPTIONS)
  const subcommand = PROGRAMS.get(`${name} ${words[at]?.text}`)
  return subcommand
    ? { program: subcommand, args: words.slice(at + 1), globals: words.slice(1, at) }
    : { program: PROGRAMS.get(name), args: words.slice(1), globals: [] }
}

function variantOf(program: Program, args: Word[]): { variant: Program; trigger?: string } {
  for (const [names, variant] of Object.entries(program.when ?? {})) {
    const isThere = (name: string) =>
      name === '--' ? args.some(({ text }) => text === name) : hasOption(args, name)
    const trigger = names.split(' ').find(isThere)
    if (trigger) return { variant, trigger }
  }
  return { variant: program }
}

function filesOf(program: Program, args: Word[]): FileUse[] {
  const uses = (action: FileAction, targets: Word[]) =>
    targets.map((target) => ({ action, target }))
  const outputs = uses('overwrites', valuesOf(args, program.outputs))
  const { operands: action } = program
  if (!action) return outputs
  const operands = operandsOf(args, program.valued).slice(program.leading)
  if (action !== 'copies' && action !== 'moves') return [...uses(action, operands), ...outputs]
  const [folder] = program.valued?.includes('-t') ? valuesOf(args, '-t --target-directory') : []
  const target = folder ?? (operands.length > 1 ? operands.pop()! : literal('.'))
  return [
    ...uses(action === 'copies' ? 'reads' : 'moves', operands),
    { action: 'overwrites', target, sources: operands },
  ]
}

const evaluates = ({ text, isKnown }: Word): boolean =>
  !isKnown && EVALUATES.test(text.replaceAll(PLAIN_ARITHMETIC, '0'))

/** Adds what PROGRAMS cannot express, because it depends on an operand's own syntax. */
function addParticulars(behaviour: Behaviour, name: string, args: Word[]): void {
  const { activities, files } = behaviour
  if (name === 'find' && hasOption(args, '-delete')) {
    files.push(...foundBy(args).map((target) => ({ action: 'deletes' as const, target })))
  }
  if (args.some(evaluates)) activities.push('unknown')
  if (name === 'sed') {
    const script = operandsOf(args).find(({ text }) => text !== '')?.text ?? ''
    const isSimple = SIMPLE_SED.test(script) && !hasOption(args, '-e -f --expression --file')
    if (!isSimple) activities.push('unknown')
  }
  if (activities.includes('gitPushes') && args.some(({ text }) => /^[+:]/.test(text))) {
    activities.push('gitForcePushes')
  }
  // `--dry-run` counts only alone: another word could turn it off, or take it for a value.
  if (activities.includes('publishes') && args.length === 1 && args[0]?.text === '--dry-run') {
    activities.splice(activities.indexOf('publishes'), 1)
  }
}

function programBehaviour({ words, inner }: Command): Behaviour {
  const [first] = words
  if (!first) return { activities: [], files: [], riskyOptions: [] }
  const name = programName(first)
  const isTrusted = first.isKnown && SYSTEM_PROGRAM.test(first.text)
  const { program, args, globals } = lookUp(words)
  if (!program) {
    const loadsProfile = name.endsWith('sh') && hasOption(args, '-i -l --login')
    const onlyWraps = isTrusted && inner.length > 0 && TRANSPARENT.test(name) && !loadsProfile
    const isOpaque = !onlyWraps || words.some(({ isKnown }) => !isKnown)
    return { activities: isOpaque ? ['unknown'] : [], files: [], riskyOptions: [] }
  }
  const { variant, trigger } = variantOf(program, args)
  const risky = (variant.risky?.split(' ') ?? []).filter((option) => hasOption(args, option))
  // A file's name or a variable's value can be an option too.
  const mayHideOption =
    variant.risky !== undefined &&
    args.some(({ text, glob, isKnown }) => (glob || !isKnown) && /^[-*?[$`…]/.test(text))
  const isReconfigured = hasOption(globals, '-c --config-env --exec-path --git-dir')
  const isElsewhere = hasOption(globals, '-C --work-tree')
  const behaviour: Behaviour = {
    activities: [...(variant.does ?? [])],
    files: filesOf(variant, args).map((use) =>
      isElsewhere ? { ...use, target: { ...use.target, isKnown: false } } : use,
    ),
    riskyOptions: [...risky, ...(trigger ? [trigger] : []), ...(mayHideOption ? ['*'] : [])],
    prefix: globals.every(({ text }) => text === '-m') ? variant.prefix : undefined,
  }
  const isExplained = (option: string) =>
    /^(-delete|--amend|--no-index)$/.test(option) ||
    (inner.length > 0 && /^-(exec|ok)/.test(option)) ||
    (behaviour.files.length > 0 && variant.outputs?.split(' ').includes(option))
  if (!isTrusted || isReconfigured || mayHideOption || !risky.every(isExplained)) {
    behaviour.activities.push('unknown')
  }
  addParticulars(behaviour, name, args)
  return behaviour
}

export function behaviourOf(command: Command): Behaviour {
  const behaviour = programBehaviour(command)
  const redirected = command.redirects.map(({ kind, target }) => ({ action: kind, target }))
  const files = [...behaviour.files, ...redirected]
  const isSocket = ({ target }: FileUse) => /^\/dev\/(tcp|udp)\//.test(target.text)
  if (files.some(isSocket)) behaviour.activities.push('connects')
  return {
    ...behaviour,
    activities: [...new Set(behaviour.activities)],
    files: files.filter(
      (use) => use.target.text && !NO_FILE.test(use.target.text) && !isSocket(use),
    ),
  }
}
