import type { CommandEffect } from '../../../shared/effects.ts'
import { hasOption, type OptionNames, programName, skipOptions, valuesOf } from './options.ts'
import { literal, textsOf, type Word } from './words.ts'

interface Wrapper {
  valued?: OptionNames
  /** Operands that come before the command, such as a duration. */
  leading?: number
  /** Options with which it runs no command. */
  queries?: OptionNames
  /** Options that name the directory that the command runs in. */
  directory?: OptionNames
  /** Options whose value is a script. */
  script?: OptionNames
}

/** Programs and keywords that run the rest of their line. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    '!': {},
    builtin: {},
    busybox: {},
    caffeinate: { valued: '-t -w' },
    chrt: { leading: 1 },
    command: { queries: '-v -V' },
    coproc: {},
    env: {
      valued: '-u -C -S -a -P --unset --chdir --split-string --argv0',
      directory: '-C --chdir',
      script: '-S --split-string',
    },
    exec: { valued: '-a' },
    flock: { valued: '-w -E --timeout', leading: 1, script: '-c --command' },
    ionice: { valued: '-c -n --class --classdata' },
    nice: { valued: '-n --adjustment' },
    nohup: {},
    script: { script: '-c --command', leading: 1 },
    setsid: {},
    stdbuf: { valued: '-i -o -e' },
    strace: { valued: '-e -o -p -s' },
    taskset: { leading: 1 },
    time: { valued: '-f -o --format --output' },
    timeout: { valued: '-s -k --signal --kill-after', leading: 1 },
    unbuffer: {},
    wsl: { valued: '-d -u --distribution --user --cd' },
    xargs: { valued: '-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file' },
  }),
)
const SHELLS = /^(sh|bash|dash|zsh|ksh|ash|fish|csh|tcsh|source|\.)$/
const FIND_RUNS = /^-(exec|ok)(dir)?$/
const FIND_FILTERS = /^-(i?name|i?path|i?regex|empty|newer|size|[acm](time|min)|user|perm)$/

/** A command or script that another command runs. */
export type Inner =
  | { words: Word[]; directory?: Word; settings?: string[] }
  | { script: Word; syntax: CommandEffect['syntax']; isSameShell?: boolean }

const joined = (words: Word[]): Word => ({
  text: textsOf(words).join(' '),
  isKnown: words.every(({ isKnown }) => isKnown),
})

/** The files that `find` would pick: all of its starting points, unless it has a filter. */
export function foundBy(args: Word[]): Word[] {
  const paths = args.filter(({ text }) => !/^-[HLP]$/.test(text))
  const end = paths.findIndex(({ text }) => /^[-(!]/.test(text))
  const starts = end === 0 ? [literal('.')] : paths.slice(0, end < 0 ? undefined : end)
  if (!args.some(({ text }) => FIND_FILTERS.test(text))) return starts
  const names = args.filter(
    (_, at) =>
      /^-i?name$/.test(args[at - 1]?.text ?? '') &&
      !/^(!|-not)$/.test(args[at - 2]?.text ?? '') &&
      args[at + 1]?.text !== '-prune',
  )
  return starts.flatMap((start) =>
    (names.length > 0 ? textsOf(names) : ['*']).map((name) => ({
      text: `${start.text}/**/${name}`,
      isKnown: false,
    })),
  )
}

function runByFind(args: Word[]): Inner[] {
  return args.flatMap(({ text }, at) => {
    if (!FIND_RUNS.test(text)) return []
    const end = args.findIndex((word, index) => index > at && /^[;+]$/.test(word.text))
    const words = args.slice(at + 1, end < 0 ? undefined : end)
    const found = foundBy(args.slice(0, at))
    return [{ words: words.flatMap((word) => (word.text === '{}' ? found : [word])) }]
  })
}

function runByShell(args: Word[], input: Word | undefined): Inner[] {
  const at = skipOptions(args, 0, '-o -O --rcfile --init-file')
  const isFromInput = at >= args.length || /^(-|\/dev\/stdin)$/.test(args[at]!.text)
  const script = hasOption(args.slice(0, at), '-c') ? args[at] : isFromInput ? input : undefined
  return script ? [{ script, syntax: 'bash' }] : []
}

function runByPowerShell(args: Word[], input: Word | undefined): Inner[] {
  if (input && args.every(({ text }) => text.startsWith('-'))) {
    return [{ script: input, syntax: 'powershell' }]
  }
  const flag = args.findIndex(({ text }) => /^(-c(ommand)?|\/+[ck]|-e(c|nc\w*)?)$/i.test(text))
  const script = joined(args.slice(flag < 0 ? skipOptions(args, 0) : flag + 1))
  if (/^-e/i.test(args[flag]?.text ?? '')) {
    script.text = Buffer.from(script.text, 'base64').toString('utf16le')
  }
  return [{ script, syntax: 'powershell' }]
}

/** It joins its list of arguments with spaces, and the program cuts them up again. */
function runByStartProcess(args: Word[]): Inner[] {
  const own = /^-(FilePath|ArgumentList|Args|Wait|NoNewWindow|PassThru)$/i
  const script = joined(args.filter(({ text }) => !own.test(text)))
  return [{ script, syntax: 'powershell' }]
}

function withInput(words: Word[], options: Word[], input: Word | undefined): Word[] {
  const items = input
    ? (input.text.match(/\S+/g) ?? []).map((text) => ({ text, isKnown: input.isKnown }))
    : [{ text: '…', isKnown: false }]
  const slot = valuesOf(options, '-I -J')[0]?.text
  if (!slot) return [...words, ...items]
  const item = joined(items)
  return words.flatMap((word) => {
    if (word.text === slot) return items
    if (!word.text.includes(slot)) return [word]
    return [{ text: word.text.replaceAll(slot, () => item.text), isKnown: false }]
  })
}

function runByWrapper(name: string, args: Word[], input: Word | undefined): Inner[] {
  const wrapper = WRAPPERS.get(name)
  if (!wrapper) return []
  let at = skipOptions(args, 0, wrapper.valued) + (wrapper.leading ?? 0)
  const options = args.slice(0, at)
  if (hasOption(options, wrapper.queries)) return []
  const [script] = valuesOf(wrapper.leading ? args.slice(0, at + 2) : options, wrapper.script)
  if (script) {
    return [
      { script: joined([script, ...(wrapper.leading ? [] : args.slice(at))]), syntax: 'bash' },
    ]
  }
  const settings: string[] = []
  for (; /^(\w+=|[-{]$)/.test(args[at]?.text ?? ''); at++) {
    if (args[at]!.text.includes('=')) settings.push(args[at]!.text)
  }
  if (at >= args.length) return []
  const words = name === 'xargs' ? withInput(args.slice(at), options, input) : args.slice(at)
  return [{ words, settings, directory: valuesOf(options, wrapper.directory)[0] }]
}

/** `input` is the text on the command's standard input, where the line shows it. */
export function innerCommands([program, ...args]: Word[], input: Word | undefined): Inner[] {
  const name = programName(program)
  if (SHELLS.test(name)) return runByShell(args, input)
  switch (name) {
    case 'eval':
      return [
        { script: joined(args.filter((w) => w.text !== '--')), syntax: 'bash', isSameShell: true },
      ]
    case 'watch':
      return [{ script: joined(args.slice(skipOptions(args, 0, '-n --interval'))), syntax: 'bash' }]
    case 'trap':
      return args.length > 1
        ? [{ script: args[skipOptions(args, 0)] ?? literal(''), syntax: 'bash' }]
        : []
    case 'find':
      return runByFind(args)
    case 'cmd':
    case 'iex':
    case 'invoke-expression':
    case 'powershell':
    case 'pwsh':
      return runByPowerShell(args, input)
    case 'start-process':
      return runByStartProcess(args)
    default:
      return runByWrapper(name, args, input)
  }
}
