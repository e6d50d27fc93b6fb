import { formOf } from './forms.ts'
import { hasOption, isOption, operandsOf, programName, skipOptions, valuesOf } from './options.ts'
import {
  type Activity,
  type FileAction,
  GLOBAL_OPTIONS,
  type Program,
  PROGRAMS,
} from './programs.ts'
import type { SimpleCommand } from './script.ts'
import { awkOnlyReads, isSimpleSed } from './text-scripts.ts'
import { literal, textsOf, type Word } from './words.ts'
import { foundBy } from './wrappers.ts'

export interface FileUse {
  action: FileAction
  target: Word
  /** Where `target` is a folder, the names that are put into it. */
  sources?: Word[]
  /** What it leaves alone, for want of a flag such as `-r`, or because of one such as `-n`. */
  spares?: 'folders' | 'existing'
}

/** What one invocation would do, as far as its words show. */
export interface Behaviour {
  activities: Activity[]
  files: FileUse[]
  /** Options that a rule allows only if it names them, such as `find`'s `-delete`. */
  riskyOptions: string[]
  /** How many of its words a suggested rule keeps. Left out, all of them. */
  prefix?: number
  /** The files that its own words name, without those of redirections. */
  operandFiles: FileUse[]
  /** It is in the table, and is the system's program of that name. */
  isListed?: boolean
  /** No option or operand makes it do anything else, so its words need not be known. */
  takesAnyWords?: boolean
  /** Nothing shows that it does more than the table says, though a word or a script could hide it. */
  mayOnlyRead?: boolean
  /** It does nothing but run the commands within it. */
  onlyWraps?: boolean
}

type OwnBehaviour = Omit<Behaviour, 'operandFiles'>

/** A command, and the commands that it runs in turn. */
type Command = SimpleCommand & { inner: SimpleCommand[]; cwd: string | null }

const HELP: Program = { does: ['prints'] }
const SYSTEM_PROGRAM = /^(\/(usr\/)?s?bin\/)?[^\\/]+$/
const NO_FILE = /^(-|nul|\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+))$/i
/** Writing to one of these opens again, for writing, whatever file it stands for. */
const REOPENS = /^\/dev\/(stdin|fd\/[^12])/
/** Arithmetic, subscripts and prompt expansion run commands that a variable's value holds. */
const EVALUATES = /\$\(\(|\$\[|\$\{[^}]*[[@!:]/
/** Arithmetic on numbers alone reads no variable. */
const PLAIN_ARITHMETIC = /\$\(\([\d\s+*/%-]*\)\)|\$\{PIPESTATUS\[[\d@]\]\}|\$\{\w+:[-+][\w./ -]*\}/g
/** Wrappers that do nothing but run their command. */
export const TRANSPARENT =
  /^(!|builtin|command|env|eval|exec|nice|setsid|stdbuf|time|timeout|xargs|(ba|da|z)?sh)$/
/** With other options, a wrapper may write a file, or run another word than the one that we take. */
const WRAPPER_OPTION =
  /^(--|-[0rtp]+|-[cdeiInkLPsux]|-[eux]+c|-[nLP]\d+|-I\{\}|-[oe][L0]|--(null|no-run-if-empty|foreground|preserve-status))$/
/** Settings for one run of git that name no program. */
const PLAIN_SETTING = /^(user\.(name|email)=|color\.\w+=|core\.quotepath=|core\.pager=(cat)?$)/i

function onlyWraps({ words, inner, input, isPiped, isOpaque }: Command): boolean {
  const name = programName(words[0])
  if (inner.length === 0 || !TRANSPARENT.test(name)) return false
  const isScript = name === 'eval' || name.endsWith('sh')
  if (isScript && (isOpaque || isPiped || input !== undefined || hasOption(words, '-i')))
    return false
  const start = isScript ? -1 : words.indexOf(inner[0]!.words[0]!)
  return words
    .slice(0, start)
    .every(({ text, isKnown }) => isKnown && (!isOption(text) || WRAPPER_OPTION.test(text)))
}

const isReconfigured = (globals: Word[]): boolean =>
  globals.some((word, at) =>
    word.text === '-c'
      ? !PLAIN_SETTING.test(globals[at + 1]?.text ?? '')
      : hasOption([word], '-c --config-env --exec-path --git-dir'),
  )

interface Entry {
  key: string
  program?: Program
  args: Word[]
  globals: Word[]
}

function lookUp(words: Word[]): Entry {
  const name = programName(words[0]).replace(/^(mkfs|newfs)[._].*/, 'mkfs')
  const at = skipOptions(words, 1, GLOBAL_OPTIONS)
  const key = `${name} ${words[at]?.text}`
  const subcommand = PROGRAMS.get(key)
  return subcommand
    ? { key, program: subcommand, args: words.slice(at + 1), globals: words.slice(1, at) }
    : { key: name, program: PROGRAMS.get(name), args: words.slice(1), globals: [] }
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
  const inOptions = [
    ...uses('reads', valuesOf(args, program.inputs)),
    ...uses('overwrites', valuesOf(args, program.outputs)),
  ]
  const { operands: action } = program
  if (!action) return inOptions
  const leading = hasOption(args, program.replacesLeading) ? 0 : program.leading
  const operands = operandsOf(args, program.valued).slice(leading)
  if (action !== 'copies' && action !== 'moves') return [...uses(action, operands), ...inOptions]
  const [folder] = program.valued?.includes('-t') ? valuesOf(args, '-t --target-directory') : []
  const target = folder ?? (operands.length > 1 ? operands.pop()! : literal('.'))
  return [
    ...uses(action === 'copies' ? 'reads' : 'moves', operands),
    { action: 'overwrites', target, sources: operands },
  ]
}

const evaluates = ({ text, isKnown }: Word): boolean =>
  !isKnown && EVALUATES.test(text.replaceAll(PLAIN_ARITHMETIC, '0'))

function sparedBy(name: string, args: Word[]): FileUse['spares'] {
  if (args.some(({ isKnown, glob }) => !isKnown || /^[-*?[]/.test(glob ?? ''))) return undefined
  if (name === 'rmdir' || (name === 'rm' && !hasOption(args, '-r -R --recursive'))) return 'folders'
  const has = (pattern: RegExp) => args.some(({ text }) => pattern.test(text))
  if (name === 'remove-item') return has(/^-r/i) ? undefined : 'folders'
  if (/^(new|move|rename)-item$/.test(name)) {
    return has(/^-f/i) && !has(/^-ItemType:directory$/) ? undefined : 'existing'
  }
  const forces = hasOption(args, '-f -i -b --force --interactive --backup --update')
  const keeps = name === 'ln' || (/^(cp|mv)$/.test(name) && hasOption(args, '-n --no-clobber'))
  return name === 'mkdir' || (keeps && !forces) ? 'existing' : undefined
}

/** Adds what PROGRAMS cannot express, because it depends on an operand's own syntax. */
function addParticulars(behaviour: OwnBehaviour, name: string, args: Word[]): void {
  const { activities, files } = behaviour
  if (name === 'find' && hasOption(args, '-delete')) {
    files.push(...foundBy(args).map((target) => ({ action: 'deletes' as const, target })))
  }
  const spares = sparedBy(name, args)
  for (const use of files) if (spares && use.action !== 'reads') use.spares = spares
  // A link's target is only named.
  for (const use of files) if (name === 'ln' && use.action === 'reads') use.spares = 'existing'
  if (args.some(evaluates)) activities.push('unknown')
  const awk = name.endsWith('awk') ? awkOnlyReads(args) : 'surely'
  const isOddSed = name === 'sed' && !isSimpleSed(args)
  const isOddSet = name === 'set' && !/^([-+][eux]*(o pipefail)? ?)+$/.test(textsOf(args).join(' '))
  if (isOddSed || isOddSet || awk !== 'surely') activities.push('unknown')
  if (isOddSed || isOddSet || awk === 'no') behaviour.mayOnlyRead = false
  if (/sed$|awk$|^set$/.test(name)) behaviour.takesAnyWords = false
  if (activities.includes('gitPushes') && args.some(({ text }) => /^[+:]/.test(text))) {
    activities.push('gitForcePushes')
  }
  // `--dry-run` counts only alone: another word could turn it off, or take it for a value.
  if (activities.includes('publishes') && args.length === 1 && args[0]?.text === '--dry-run') {
    activities.splice(activities.indexOf('publishes'), 1)
  }
}

/** Given no file, these search the whole folder. */
export function searchesFolder({ words, isPiped, input, redirects }: SimpleCommand): boolean {
  const name = programName(words[0])
  if (/^[ef]?grep$/.test(name)) return hasOption(words, '-r -R --recursive --dereference-recursive')
  const isFed = isPiped || input !== undefined || redirects.some(({ kind }) => kind === 'reads')
  return name === 'rg' && !isFed && !textsOf(words).includes('--files')
}

function programBehaviour(command: Command): OwnBehaviour {
  const { words, inner, cwd } = command
  const [first] = words
  if (!first) return { activities: [], files: [], riskyOptions: [] }
  const name = programName(first)
  const isTrusted = first.isKnown && SYSTEM_PROGRAM.test(first.text)
  const isQuery = name === 'command' && /^-[vV]$/.test(words[1]?.text ?? '')
  const { key, program, args, globals } = lookUp(isQuery ? words.with(0, literal('which')) : words)
  if (!program) {
    const isWrapper = isTrusted && onlyWraps(command)
    const activities: Activity[] = isWrapper ? [] : ['unknown']
    return { activities, files: [], riskyOptions: [], onlyWraps: isWrapper }
  }
  const { variant, trigger } = variantOf(program, args)
  const isElsewhere = hasOption(globals, '-C --work-tree')
  const isHelp = isTrusted && key === name && /^--(help|version)$/.test(textsOf(args).join(' '))
  const form =
    isHelp && !variant.does?.includes('runsProject')
      ? HELP
      : formOf(key, args, isElsewhere ? null : cwd)
  const risky = (variant.risky?.split(' ') ?? []).filter((option) => hasOption(args, option))
  // A file's name or a variable's value can be an option too.
  const mayHideOption =
    variant.risky !== undefined &&
    args.some(({ text, glob, isKnown }) => (glob || !isKnown) && /^[-*?[$`…]/.test(text))
  const behaviour: OwnBehaviour = {
    activities: [...((form ?? variant).does ?? [])],
    isListed: isTrusted,
    takesAnyWords:
      key === name &&
      !form &&
      !program.when &&
      !program.risky &&
      !program.outputs &&
      (program.operands ?? 'reads') === 'reads',
    files: filesOf(form ?? variant, args).map((use) =>
      isElsewhere ? { ...use, target: { ...use.target, isKnown: false } } : use,
    ),
    riskyOptions: [...risky, ...(trigger ? [trigger] : []), ...(mayHideOption ? ['*'] : [])],
    prefix: globals.every(({ text }) => text === '-m') ? variant.prefix : undefined,
  }
  const isExplained = (option: string) =>
    /^(-delete|--amend|--no-index)$/.test(option) ||
    (inner.length > 0 && /^-(exec|ok)/.test(option)) ||
    (behaviour.files.length > 0 && variant.outputs?.split(' ').includes(option))
  behaviour.mayOnlyRead = isTrusted && !isReconfigured(globals) && risky.every(isExplained)
  if (!behaviour.mayOnlyRead || mayHideOption) behaviour.activities.push('unknown')
  const namesNoFile = () => filesOf({ ...variant, inputs: '' }, args).length === 0
  if (!isHelp && searchesFolder(command) && namesNoFile()) {
    behaviour.files.push({ action: 'reads', target: literal('.') })
  }
  addParticulars(behaviour, name, args)
  return behaviour
}

function guessedBehaviour(command: Command): OwnBehaviour {
  const { activities, files, riskyOptions } = programBehaviour(command)
  return { activities: [...activities, 'unknown'], files, riskyOptions }
}

export function behaviourOf(command: Command): Behaviour {
  const behaviour = command.isGuessed ? guessedBehaviour(command) : programBehaviour(command)
  const redirected = command.redirects.map(({ kind, target }) => ({ action: kind, target }))
  const files = [...behaviour.files, ...redirected]
  const isSocket = ({ target }: FileUse) => /^\/dev\/(tcp|udp)\//.test(target.text)
  if (files.some(isSocket)) behaviour.activities.push('connects')
  const isFile = (use: FileUse) => {
    const { text } = use.target
    const isStream = NO_FILE.test(text) && (use.action === 'reads' || !REOPENS.test(text))
    return text !== '' && !isStream && !isSocket(use)
  }
  return {
    ...behaviour,
    activities: [...new Set(behaviour.activities)],
    files: files.filter(isFile),
    operandFiles: behaviour.files.filter(isFile),
  }
}
