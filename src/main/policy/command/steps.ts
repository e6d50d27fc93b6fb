import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import type { Parser } from 'web-tree-sitter'
import type { CommandEffect } from '../../../shared/effects.ts'
import { loadBashParser, parseBash } from './bash.ts'
import { operandsOf, programName } from './options.ts'
import { parsePowerShell } from './powershell.ts'
import { type SimpleCommand, type Statement, UNREADABLE } from './script.ts'
import { pathOf } from './targets.ts'
import { literal, textsOf, type Word } from './words.ts'
import { innerCommands } from './wrappers.ts'

const MAX_COMMAND_LENGTH = 1_000_000
const MAX_NESTING = 16
const MAX_STEPS = 5000

/** One program that a command line would start. */
export interface Step extends SimpleCommand {
  /** Null after a `cd` to a place that is decided only as the command runs. */
  cwd: string | null
  /** What it runs in turn, as `env`, `xargs` and `bash -c` do. */
  inner: Step[]
}

export interface CommandLine {
  steps: Step[]
  isPlain: boolean
  isParsed: boolean
}

interface Place {
  cwd: string | null
}

export const withInner = (steps: Step[]): Step[] =>
  steps.flatMap((step) => [step, ...withInner(step.inner)])

export async function readCommandLine(
  effect: Pick<CommandEffect, 'command' | 'syntax' | 'cwd'>,
): Promise<CommandLine> {
  const reader = new StepReader(await loadBashParser())
  const { steps, isPlain } = reader.script(effect.command, effect.syntax, { cwd: effect.cwd }, 0)
  return { steps, isPlain, isParsed: reader.isParsed }
}

function directoryAfter(cwd: string | null, target: Word): string | null {
  if (!target.isKnown || target.glob || target.text === '-') return null
  return pathOf(target.text, cwd)
}

function follow({ words, isGuard }: SimpleCommand, place: Place): void {
  const name = programName(words[0])
  if (name === 'popd') place.cwd = null
  if (!/^(cd|pushd|chdir|set-location)$/.test(name)) return
  const next = directoryAfter(place.cwd, operandsOf(words.slice(1))[0] ?? literal(homedir()))
  // After a `cd` that fails, the rest of the line runs where it was.
  if (next === null || isGuard || existsSync(next)) place.cwd = next
}

function outputOf({ words, input }: SimpleCommand): Word | undefined {
  const name = programName(words[0])
  if (name === 'cat' && input !== undefined) return literal(input)
  if (name !== 'echo' && name !== 'printf') return undefined
  const printed = words.slice(1).filter(({ text }, at) => at > 0 || !/^(-[neE]+$|%s)/.test(text))
  return { text: textsOf(printed).join(' ').replaceAll('\\n', '\n'), isKnown: false }
}

class StepReader {
  isParsed = true
  readonly #parser: Parser
  #previous: SimpleCommand | undefined
  #count = 0

  constructor(parser: Parser) {
    this.#parser = parser
  }

  script(source: string, syntax: CommandEffect['syntax'], place: Place, depth: number) {
    const parse = () =>
      syntax === 'bash' ? parseBash(this.#parser, source) : parsePowerShell(source)
    const script = source.length > MAX_COMMAND_LENGTH ? UNREADABLE : parse()
    this.isParsed &&= script.isParsed
    return { steps: this.#statements(script.statements, place, depth), isPlain: script.isPlain }
  }

  #statements(statements: Statement[], place: Place, depth: number): Step[] {
    return statements.flatMap((statement) =>
      Array.isArray(statement)
        ? this.#statements(statement, { ...place }, depth)
        : [this.#step(statement, place, depth)],
    )
  }

  #step(command: SimpleCommand, place: Place, depth: number): Step {
    const step: Step = { ...command, cwd: place.cwd, inner: [] }
    if (depth > MAX_NESTING || ++this.#count > MAX_STEPS) this.isParsed = false
    else step.inner = this.#inner(command, place, depth + 1)
    follow(command, place)
    this.#previous = command
    return step
  }

  #inner(command: SimpleCommand, place: Place, depth: number): Step[] {
    const piped = command.isPiped && this.#previous ? outputOf(this.#previous) : undefined
    const input = command.input === undefined ? piped : literal(command.input)
    return innerCommands(command.words, input).flatMap((inner) => {
      if ('script' in inner) {
        const where = inner.isSameShell ? place : { ...place }
        return this.script(inner.script.text, inner.syntax, where, depth).steps
      }
      const { words, directory, assigns = [] } = inner
      const source = textsOf(words).join(' ')
      const where = directory ? { cwd: directoryAfter(place.cwd, directory) } : place
      return [this.#step({ ...command, source, words, assigns, redirects: [] }, where, depth)]
    })
  }
}
