// What kind of work one program does. This reads words and behaviour only, in no shell's syntax.
import type { RuleGroup } from '../../../shared/rules.ts'
import type { Invocation } from './command-line.ts'
import { mayNamePath } from './forms.ts'
import { hasOption, isOption, operandsOf, programName, skipOptions } from './options.ts'
import { ACTIVITIES, type Activity, GLOBAL_OPTIONS } from './programs.ts'
import { isLocalName, steersEverything, weightySettings } from './variables.ts'
import { textsOf, type Word } from './words.ts'

/** `mayRead` is a guess, good enough only where the sandbox holds the command to it. */
export type Work = RuleGroup | 'mayRead'

const INTERPRETER =
  /^(python[\d.]*|py|pypy3?|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|luajit|rscript|julia|elixir|groovy|jshell|swift|[gm]?awk|(ba|da|z|k)?sh|pwsh|powershell)$/
const INLINE_OPTION = /^(-[a-z]*[ce]|-[Epr]|--eval(=[^]*)?|--print|eval|-|-Command)$/
/** The shell's own words that change what later ones mean, or run text as code. */
const SHELL_WORD =
  /^(alias|unalias|hash|enable|trap|shopt|set|declare|typeset|local|export|readonly|unset|let|mapfile|readarray|read|getopts|eval|exec|builtin|command|coproc|fc|bind|complete|compgen|\[\[?|iex|invoke-expression)$/
/** Deleting or the network, named in what another program is given to run. */
const NAMES_MORE =
  /(^|[\s=;&|("'`/])((rm|rmdir|unlink|shred|rimraf|del-cli|trash|curl|wget|ssh|scp|rsync|nc|p?kill|killall|sudo|-delete)(?![\w./-])|git\W+(-\S+\s+(\S+\s+)?)*(clean|reset|push|checkout|restore|stash|branch))/
const CODE_DELETES =
  /\b(rmtree|rm(dir)?Sync|unlink(Sync)?|rmdir|rm_rf?|os\.remove(dirs)?|Deno\.remove|File\.delete)\b|\.rm\(/
/** Subcommands by which any tool installs, publishes or deletes. */
const MANAGES =
  /^(i|ci|install|reinstall|uninstall|add|require|get|fetch|download|pull|sync|update|upgrade|dlx|create|login|remove|delete|destroy|drop|prune|purge)$/
const PUBLISHES = /^(publish|unpublish|deploy|release|upload|push)$/
const SWITCH_OPTION = /^(-q?[bc]|-[qtd]?|--(create|quiet|track|no-track|detach))$/

const isReading = (name: Activity) => ['reads', 'harmless'].includes(ACTIVITIES[name])

function isLocalGit({ words, cwd, behaviour, isOpaque }: Invocation): boolean {
  const at = skipOptions(words, 1, GLOBAL_OPTIONS)
  const args = words.slice(at + 1)
  const isRecording = (name: Activity) => /^(gitRecords|gitUpdatesFiles|runsHooks)$/.test(name)
  const isMessage = (index: number) => /^-[aq]*m$/.test(args[index - 1]?.text ?? '')
  const isClear =
    words[at]?.text === 'commit'
      ? args.every(({ isKnown }, index) => isKnown || isMessage(index))
      : !isOpaque
  if (!isClear || !behaviour.activities.every(isRecording)) return false
  if (behaviour.files.some(({ action }) => action === 'deletes')) return false
  switch (words[at]?.text ?? '') {
    case 'add':
    case 'stash':
    case 'restore':
    case 'rm':
    case 'tag':
      return true
    case 'mv':
      return !hasOption(args, '-f --force')
    case 'commit':
      return !hasOption(args, '--amend -n --no-verify')
    case 'branch':
      return !hasOption(args, '-d --delete')
    case 'checkout':
    case 'switch':
      return args.every(({ text, glob }) => !glob && (!isOption(text) || SWITCH_OPTION.test(text)))
    case 'reset':
      return args.every((word) => /^(-q|--|HEAD)$/.test(word.text) || mayNamePath(word, cwd))
    default:
      return false
  }
}

/** Whether the code is in the command or its input, as in `uv run python -c`. */
function runsInlineCode({ words, input, isPiped, redirects }: Invocation): boolean {
  const at = words.findIndex((word) => INTERPRETER.test(programName(word)))
  if (at < 0) return false
  if (programName(words[at]).endsWith('awk')) return true
  const args = textsOf(words.slice(at + 1))
  const end = args.findIndex((text) => text === '-m' || (!isOption(text) && /[./]/.test(text)))
  if (args.slice(0, end < 0 ? undefined : end).some((text) => INLINE_OPTION.test(text))) return true
  const hasInput = input !== undefined || isPiped || redirects.some(({ kind }) => kind === 'reads')
  return hasInput && args.every(isOption)
}

/** The words that a program of the project's own takes are its own business: `./todo add milk`. */
function hasVerb([program, ...args]: Word[]): boolean {
  const name = programName(program)
  const end = args.findIndex(({ text }) => text === '--')
  const verbs = textsOf(operandsOf(end < 0 ? args : args.slice(0, end))).slice(0, 2)
  if (verbs[0] === 'test') return false
  if (verbs.some((verb) => PUBLISHES.test(verb))) return true
  const isOwn = INTERPRETER.test(name) ? verbs[0] !== 'pip' : program!.text.startsWith('./')
  const isManager = /^(bun|deno)$/.test(name)
  // Maven's `install` only builds.
  return (isManager || !isOwn) && name !== 'mvn' && verbs.some((verb) => MANAGES.test(verb))
}

/** The installed program that `npx` and its like would run. They download any other. */
export function fetchedProgram({ words }: Invocation): string | undefined {
  const args = words.slice(programName(words[0]) === 'npm' ? 2 : 1)
  if (!/^(npx|bunx|npm exec)( |$)/.test(textsOf(words).join(' '))) return undefined
  const name = args.find(({ text }) => !/^(-y|--yes|--no|--no-install|--offline|--)$/.test(text))
  return name?.isKnown && /^\w[\w.-]*$/.test(name.text) ? name.text : undefined
}

/** Archivers can delete what they have packed, and a file that is moved to a device is gone. */
function removesItsInput({ words }: Invocation): boolean {
  const name = programName(words[0])
  if (name === 'mv') return words.some(({ text }) => text.startsWith('/dev/'))
  if (name === 'zip') return hasOption(words, '-m --move')
  return words.some(({ text }) => /^(--remove-(source-)?files|-sdel)$/.test(text))
}

function otherProgram(invocation: Invocation): Work | undefined {
  const { words, input = '', isPiped, settings = [] } = invocation
  const name = programName(words[0])
  if (!words[0]?.isKnown || words[0].glob || SHELL_WORD.test(name) || name === 'git') return
  const text = [...settings, ...textsOf(words), input].join(' ')
  if (NAMES_MORE.test(text)) return undefined
  if (removesItsInput(invocation)) return undefined
  if (!runsInlineCode(invocation)) return hasVerb(words) ? undefined : 'tools'
  // What comes down a pipe is code that nobody has seen.
  const isUnseen =
    isPiped && input === '' && textsOf(words.slice(1)).every((word) => word.startsWith('-'))
  return isUnseen || CODE_DELETES.test(text) ? undefined : 'snippets'
}

function listedProgram(invocation: Invocation): Work | undefined {
  const { words, behaviour, isOpaque } = invocation
  const { activities, files, riskyOptions } = behaviour
  const name = programName(words[0])
  const isUnknown = activities.includes('unknown')
  const known = activities.filter((activity) => activity !== 'unknown')
  if (known.includes('runsProject')) {
    return riskyOptions.every((option) => option === '*') ? otherProgram(invocation) : undefined
  }
  if (name === 'perl' || (name.endsWith('awk') && !behaviour.mayOnlyRead)) {
    return otherProgram(invocation)
  }
  if (!known.every(isReading)) return name === 'git' && isLocalGit(invocation) ? 'git' : undefined
  if (files.some(({ action }) => action === 'deletes') || removesItsInput(invocation)) return
  const isCertain = !isUnknown && (!isOpaque || behaviour.takesAnyWords)
  // `tee` is judged as a redirection is.
  if (name === 'tee' || behaviour.operandFiles.every(({ action }) => action === 'reads')) {
    if (isCertain && (known.length > 0 || name === 'tee')) return 'reading'
    return behaviour.mayOnlyRead ? 'mayRead' : undefined
  }
  if (/^(ln|install|chown|chgrp|dd|rsync|truncate)$/.test(name)) return undefined
  if (isCertain) return 'edits'
  // Where it writes is decided as it runs, as in any script. But moving a file can lose it.
  return name !== 'mv' && !NAMES_MORE.test(textsOf(words).join(' ')) ? 'snippets' : undefined
}

function plainWork(invocation: Invocation): Work | undefined {
  const { words, behaviour, isOpaque } = invocation
  const [name, ...args] = textsOf(words)
  if (name === undefined) return 'reading'
  if (name === 'read') {
    return !isOpaque && args.every((text) => text === '-r' || isLocalName(text))
      ? 'reading'
      : undefined
  }
  return behaviour.isListed ? listedProgram(invocation) : otherProgram(invocation)
}

/** Undefined for what no broad rule covers: deleting, the network, and what cannot be told. */
export function workOf(
  invocation: Invocation,
  isInstalled: (name: string) => boolean,
): Work | undefined {
  if (invocation.isGuessed) return undefined
  const fetched = fetchedProgram(invocation)
  const work = fetched && isInstalled(fetched) ? otherProgram(invocation) : plainWork(invocation)
  const settings = weightySettings(invocation)
  if (settings.length === 0) return work
  if (settings.some(steersEverything) || NAMES_MORE.test(settings.join(' '))) return undefined
  // A variable can make a tool run the project's code, which is what these two rules allow.
  if (invocation.words.length === 0) return 'tools'
  return work === 'tools' || work === 'snippets' ? work : undefined
}
