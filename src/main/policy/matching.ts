import { dirname, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import type { RuleMatch } from '../../shared/rules.ts'
import { plainHost, withPort } from '../shell/sandbox/network/network.ts'
import { isWithin } from '../files/paths.ts'
import { isDeniedPath } from './denied-paths.ts'
import { behaviourOf } from './command/behaviour.ts'
import { isOption, programName, spellsOption } from './command/options.ts'
import type { Invocation } from './command/command-line.ts'
import { cmdletNamed } from './command/powershell/cmdlets.ts'
import { weightySettings } from './command/variables.ts'
import { expandHome, literal, textsOf } from './command/words.ts'

export type Decision = 'allow' | 'deny'
type CommandMatch = Extract<RuleMatch, { kind: 'command' }>

const MAX_SUGGESTED_LENGTH = 300

const slashed = (path: string) => path.replaceAll(sep, '/')
export const escapeGlob = (path: string) => path.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&')

/** What `sh` or `python -` does with its input is in none of its words. */
export function runsItsInput({ behaviour, words, input, isPiped, redirects }: Invocation): boolean {
  if (!behaviour.activities.includes('unknown')) return false
  if (input !== undefined) return true
  const isFed = isPiped || redirects.some(({ kind }) => kind === 'reads')
  return (
    isFed &&
    !words[0]?.text.includes('/') &&
    words.slice(1).every(({ text }) => text.startsWith('-'))
  )
}

/**
 * An allow rule matches the words as written: another path to the program is another command.
 * Variables that could change what runs count as its first words.
 */
export function allows(match: CommandMatch, invocation: Invocation): boolean {
  const settings = weightySettings(invocation)
  if (invocation.isOpaque || invocation.cwd === null) return false
  if (invocation.words[0]?.text.includes('=')) return false
  if (!settings.every((text, at) => text.includes('=') && match.words[at] === text)) return false
  const words = match.words.slice(settings.length)
  if (words.length === 0) return invocation.words.length === 0
  if (match.isExact && runsItsInput(invocation)) return false
  if (invocation.isCmdlet) words[0] = cmdletNamed(words[0]!) ?? words[0]!
  return allowsWords({ ...match, words }, invocation)
}

function allowsWords({ words, isExact }: CommandMatch, invocation: Invocation): boolean {
  if (!words.every((text, at) => invocation.words[at]?.text === text)) return false
  if (
    invocation.words.length === words.length &&
    invocation.inner.length === 0 &&
    !invocation.words.some((w) => w.glob)
  )
    return true
  if (isExact)
    return (
      invocation.words.length === words.length &&
      !(
        (invocation.isPiped ||
          invocation.input !== undefined ||
          invocation.redirects.some(({ kind }) => kind === 'reads')) &&
        invocation.inner.length > 0
      )
    )
  const allowedOptions = new Set(
    behaviourOf({ ...invocation, words: words.map(literal) }).riskyOptions,
  )
  if (!invocation.behaviour.riskyOptions.every((option) => allowedOptions.has(option))) return false
  // A rule for `timeout 60 npm test` covers the command inside. One for `timeout` does not.
  return invocation.inner.every((inner) => {
    const reach = words.slice(invocation.words.length - inner.words.length)
    return (
      reach.length > 0 &&
      inner.redirects.length === 0 &&
      allowsWords({ kind: 'command', words: reach, isExact }, inner)
    )
  })
}

/** Whether the pieces occur in order, the first at the start and the last at the end. */
function matchesWildcards(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*')
  const last = pieces.pop()
  if (last === undefined) return text === first
  let at = first.length
  for (const piece of pieces) {
    at = text.indexOf(piece, at)
    if (at < 0) return false
    at += piece.length
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= at
}

function deniesWhole(pattern: string, { words }: Invocation): boolean {
  const [program = '', ...args] = textsOf(words)
  return [program, programName(words[0])].some((name) => {
    const line = [name, ...args].join(' ')
    return matchesWildcards(pattern, line) || matchesWildcards(pattern, `${line} `)
  })
}

const folded = (text: string) => text.toLowerCase().replaceAll('\\', '/').replace(/^\.\//, '')

/** By any alias and in any case. `-rf` stands for `-Recurse -Force`. */
function deniesCmdlet(
  { words: [program = '', ...wanted], isExact }: CommandMatch,
  { words }: Invocation,
): boolean {
  const [name = '', ...args] = textsOf(words).map(folded)
  if (folded(cmdletNamed(program) ?? program) !== folded(cmdletNamed(name) ?? name)) return false
  const begins = (start: string) => args.some((arg) => arg.startsWith(start))
  const isThere = (text: string) =>
    isOption(text)
      ? begins(text) ||
        /^-(literal|file)?path$/.test(text) ||
        Array.from(text.slice(1)).every((letter) => begins(`-${letter}`))
      : args.some((arg) => arg === text || arg.endsWith(`:${text}`))
  return wanted.map(folded).every(isThere) && (!isExact || args.length <= wanted.length)
}

/** A deny rule matches loosely: the program by any path, and options in any place. */
export function denies(match: CommandMatch, invocation: Invocation): boolean {
  const { written, isCmdlet, isGuessed } = invocation
  return (
    deniesWords(match, invocation) ||
    (written !== undefined && deniesWords(match, { ...invocation, words: written })) ||
    (Boolean(isCmdlet || isGuessed) && deniesCmdlet(match, invocation))
  )
}

function deniesWords({ words, isExact }: CommandMatch, invocation: Invocation): boolean {
  const [program = '', ...wanted] = words
  if (wanted.length === 0 && program.includes('*')) return deniesWhole(program, invocation)
  if (programName(literal(program)) !== programName(invocation.words[0])) return false
  if (isExact && invocation.words.length !== words.length) return false
  const args = textsOf(invocation.words.slice(1))
  let at = 0
  return wanted.every((text) => {
    if (isOption(text)) {
      const names = /^-[a-z]+$/i.test(text) ? Array.from(text.slice(1), (c) => `-${c}`) : [text]
      return (
        args.includes(text) || names.every((name) => args.some((arg) => spellsOption(arg, name)))
      )
    }
    const mayPrecede = () => isOption(args[at]!) || isOption(args[at - 1] ?? '')
    while (at < args.length && args[at] !== text && mayPrecede()) at++
    return args[at++] === text
  })
}

/** A deny rule matches as in .gitignore. An allow rule's glob covers no more than it spells out. */
export function matchesPath(
  pattern: string,
  path: string,
  root: string,
  decision: Decision,
): boolean {
  if (decision === 'deny') return isDeniedPath(pattern, path, [root])
  const glob = expandHome(pattern).replace(/\/$/, '/**').replace(/^\.\//, '')
  const isAbsolute = /^([a-z]:)?\//i.test(glob)
  if (!isAbsolute && !isWithin(root, path)) return false
  const options = { dot: true, nonegate: true, windows: false }
  const matches = picomatch(glob, options)
  return matches(slashed(isAbsolute ? path : relative(root, path)))
}

/** `*.example.com` covers every name under example.com, and `localhost:3000` only that port. */
export function matchesHost(pattern: string, host: string, port: number): boolean {
  const fold = (name: string) => name.toLowerCase().replace(/\.$/, '')
  const hosts = plainHost(host) === 'localhost' ? ['localhost', '127.0.0.1', '::1'] : [fold(host)]
  return hosts
    .flatMap((name) => [name, withPort(name, port)])
    .some((name) =>
      pattern.startsWith('*.') ? name.endsWith(fold(pattern.slice(1))) : name === fold(pattern),
    )
}

/** Only programs that are known to stay within bounds get a prefix; all others, the exact words. */
export function suggestForInvocation(
  invocation: Invocation,
  prefix = invocation.behaviour.prefix,
): CommandMatch | undefined {
  const words = textsOf(invocation.words)
  const settings = weightySettings(invocation)
  const kept = words.slice(0, prefix)
  const general: CommandMatch = { kind: 'command', words: [...settings, ...kept], isExact: false }
  if (kept.length === prefix && !isOption(kept.at(-1)!) && allows(general, invocation))
    return general
  const exact: CommandMatch = { kind: 'command', words: [...settings, ...words], isExact: true }
  const { length } = exact.words.join(' ')
  return length > 0 && length <= MAX_SUGGESTED_LENGTH && allows(exact, invocation)
    ? exact
    : undefined
}

/** A write suggests its folder, unless that is the whole project; a read, only what was asked for. */
export function suggestForPath(kind: 'read' | 'write', path: string, root: string): RuleMatch {
  if (kind === 'read') return { kind, pattern: escapeGlob(slashed(path)) }
  const folder = slashed(relative(root, dirname(path)))
  return { kind, pattern: folder ? `${escapeGlob(folder)}/**` : escapeGlob(relative(root, path)) }
}
