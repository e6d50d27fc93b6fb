import { homedir } from 'node:os'
import type { Parser } from 'web-tree-sitter'
import type { CommandEffect } from '../../../shared/effects.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import { loadBashParser, parseBash } from './bash.ts'
import { type Behaviour, behaviourOf } from './behaviour.ts'
import { operandsOf, programName } from './options.ts'
import { readRoughly } from './powershell/rough.ts'
import { type Script, type SimpleCommand, type Statement, UNREADABLE } from './script.ts'
import { pathOf } from './targets.ts'
import { literal, textsOf, type Word } from './words.ts'
import { innerCommands } from './wrappers.ts'

const MAX_COMMAND_LENGTH = 1_000_000
const MAX_NESTING = 16
const MAX_INVOCATIONS = 5000

/** One program that a command line would start. */
export interface Invocation extends SimpleCommand {
  /** Null after a `cd` to a place that is decided only as the command runs. */
  cwd: string | null
  /** What it runs in turn, as `env`, `xargs` and `bash -c` do. */
  inner: Invocation[]
  behaviour: Behaviour
}

export interface CommandLine extends Pick<Script, 'isTraced' | 'isParsed' | 'doubt'> {
  /** The programs that the line itself starts. */
  invocations: Invocation[]
  /** Those, each followed by the ones that it runs in turn. */
  withInner: Invocation[]
}

type Command = Pick<CommandEffect, 'command' | 'syntax' | 'cwd'>

interface Place {
  cwd: string | null
}

const isFolder = (path: string) => statsOf(realOrSame(path))?.isDirectory() === true

const parsed = new WeakMap<Command, { line: CommandLine; cdTargets: Map<string, boolean> }>()

/**
 * The one parse of a call's command, which its verdicts, explanation and suggested rules share.
 * It is repeated only if a folder that the line changes into has appeared or vanished since.
 */
export async function parseCommandLine(effect: Command): Promise<CommandLine> {
  const known = parsed.get(effect)
  if (known?.cdTargets.entries().every(([path, existed]) => isFolder(path) === existed)) {
    return known.line
  }
  const reader = new InvocationReader(await loadBashParser())
  const script =
    effect.syntax === 'bash'
      ? reader.parse(effect.command, 'bash')
      : await powerShell(effect.command)
  const invocations = reader.script(script, { cwd: effect.cwd }, 0)
  const { isParsed, isTraced } = reader
  const withInner = flatten(invocations)
  const line = {
    invocations,
    withInner,
    isParsed,
    isTraced: isParsed && isTraced,
    doubt: script.doubt,
  }
  parsed.set(effect, { line, cdTargets: reader.cdTargets })
  return line
}

async function powerShell(source: string): Promise<Script> {
  if (source.length > MAX_COMMAND_LENGTH) return UNREADABLE
  const { readPowerShell } = await import('./powershell/reader.ts')
  return (await readPowerShell(source)) ?? { ...readRoughly(source), isParsed: false }
}

const flatten = (invocations: Invocation[]): Invocation[] =>
  invocations.flatMap((invocation) => [invocation, ...flatten(invocation.inner)])

function directoryAfter(cwd: string | null, target: Word): string | null {
  if (!target.isKnown || target.glob || target.text === '-') return null
  return pathOf(target.text, cwd)
}

/** What a command prints, where its words show that. */
function outputOf({ words, input }: SimpleCommand): Word | undefined {
  const name = programName(words[0])
  if (name === 'cat' && input !== undefined) return literal(input)
  if (name !== 'echo' && name !== 'printf') return undefined
  const printed = words.slice(1).filter(({ text }, at) => at > 0 || !/^(-[neE]+$|%s)/.test(text))
  return { text: textsOf(printed).join(' ').replaceAll('\\n', '\n'), isKnown: false }
}

class InvocationReader {
  isParsed = true
  isTraced = true
  /** The folders that the line changes into, and whether each existed. */
  readonly cdTargets = new Map<string, boolean>()
  readonly #parser: Parser
  #previous: SimpleCommand | undefined
  #count = 0

  constructor(parser: Parser) {
    this.#parser = parser
  }

  parse(source: string, syntax: CommandEffect['syntax']): Script {
    if (source.length > MAX_COMMAND_LENGTH) return UNREADABLE
    return syntax === 'bash' ? parseBash(this.#parser, source) : readRoughly(source)
  }

  script(script: Script, place: Place, depth: number) {
    this.isParsed &&= script.isParsed
    this.isTraced &&= script.isTraced
    return this.#statements(script.statements, place, depth)
  }

  #statements(statements: Statement[], place: Place, depth: number): Invocation[] {
    return statements.flatMap((statement) =>
      Array.isArray(statement)
        ? this.#statements(statement, { ...place }, depth)
        : [this.#invocation(this.#withPipedText(statement), place, depth)],
    )
  }

  /** `cat <<EOF | python` gives python that text, as `python <<EOF` does. */
  #withPipedText(command: SimpleCommand): SimpleCommand {
    const { words = [], input, isOpaque } = this.#previous ?? {}
    const isFed = command.isPiped && input !== undefined && textsOf(words).join(' ') === 'cat'
    return isFed ? { input, ...command, isOpaque: isOpaque || command.isOpaque } : command
  }

  #invocation(command: SimpleCommand, place: Place, depth: number): Invocation {
    const { cwd } = place
    const isTooMuch = depth > MAX_NESTING || ++this.#count > MAX_INVOCATIONS
    if (isTooMuch) this.isParsed = false
    const inner = isTooMuch ? [] : this.#inner(command, place, depth + 1)
    this.#followCd(command, place)
    this.#previous = command
    return { ...command, cwd, inner, behaviour: behaviourOf({ ...command, cwd, inner }) }
  }

  #followCd({ words, isGuard, isCmdlet }: SimpleCommand, place: Place): void {
    const name = programName(words[0])
    if (name === 'popd' || name === 'pop-location') place.cwd = null
    if (!/^(cd|pushd|chdir|(set|push)-location)$/.test(name)) return
    const next = directoryAfter(place.cwd, operandsOf(words.slice(1))[0] ?? literal(homedir()))
    if (next !== null && !isGuard) {
      this.cdTargets.set(next, isFolder(next))
      // After a `cd` that fails, the rest of the line runs where it was.
      if (!this.cdTargets.get(next)) {
        // The line may have made the folder by then, and no sandbox would catch a wrong guess.
        if (isCmdlet) place.cwd = null
        return
      }
    }
    place.cwd = next
  }

  #inner(command: SimpleCommand, place: Place, depth: number): Invocation[] {
    const piped = command.isPiped && this.#previous ? outputOf(this.#previous) : undefined
    const input = command.input === undefined ? piped : literal(command.input)
    return innerCommands(command.words, input).flatMap((inner) => {
      if ('script' in inner) {
        const where = inner.isSameShell ? place : { ...place }
        return this.script(this.parse(inner.script.text, inner.syntax), where, depth)
      }
      const { words, directory, settings = [] } = inner
      const assigns = settings.map((setting) => setting.split('=', 1)[0]!)
      const isOpaque = command.isOpaque || words.some(({ isKnown }) => !isKnown)
      const source = textsOf(words).join(' ')
      const where = directory ? { cwd: directoryAfter(place.cwd, directory) } : place
      const wrapped = {
        ...command,
        source,
        words,
        assigns,
        settings,
        isOpaque,
        redirects: [],
        written: undefined,
        isCmdlet: false,
      }
      return [this.#invocation(wrapped, where, depth)]
    })
  }
}
