// Sees the status of programs in the middle of a command line, which runs just as it was written.
import { randomBytes } from 'node:crypto'
import { quoteForBash } from './bash-script.ts'
import { markerSplitter } from './markers.ts'

const MAX_ENDINGS = 1000
const NAME = /^[\w./][\w./+-]*$/
/** At the start of a command, unlike in `pnpm exec`, these could tell a function from the program. */
const LOOKS_AT_NAMES =
  /(^|[;&|({`!\n]|\b(if|then|else|elif|do|while|until|time|builtin|command)|=\S{0,200})[ \t]{0,20}(type|hash|declare|typeset|exec|alias)\s|\bcommand\s+-[vV]|\bset\s+-\w*x|xtrace|posix/
const QUOTED = /'[^']*'|"(?:[^"\\$`]|\\[^]|\$(?!\())*"/g

/** Not where the line defines that name, or needs its process id after an `&`. */
function canWatch(name: string, code: string): boolean {
  const word = RegExp.escape(name)
  const uses = `function\\s+${word}|${word}\\s*\\(|${word}[^;\\n]{0,1000}(?<![&>|])&(?![&>])`
  return NAME.test(name) && !new RegExp(uses).test(code)
}

/** Each watched name becomes a bash function that runs the program and then reports on it. */
export class StatusWatch {
  readonly endings: { words: string[]; exitCode: number }[] = []
  readonly #names: string[]
  readonly #start = `7771;${randomBytes(8).readBigUInt64BE()};`
  /** The names that the job did watch. */
  watched: string[] = []

  constructor(command: string, names: string[]) {
    const code = command.replaceAll(QUOTED, "''")
    this.#names = LOOKS_AT_NAMES.test(code) ? [] : names.filter((name) => canWatch(name, code))
  }

  /** The job's lines. The conversation's own functions keep their names. */
  setup(functions: object): string[] {
    this.watched = [...new Set(this.#names)].filter((name) => !Object.hasOwn(functions, name))
    if (this.watched.length === 0) return []
    const report = `builtin printf '\\033]${this.#start}%s;%s\\007' "$__ended" "\${*//$'\\a'/}" >&19`
    // From within a function, bash would name a line that the command does not have.
    const run = `if [[ $1 = */* ]] || builtin type -P "$1" >/dev/null; then command "$@" 19>&- || __ended=$?; else builtin echo "bash: $1: command not found" >&2; __ended=127; fi`
    return [
      'exec 19>&1',
      `__watch() { local __ended=0; ${run}; local IFS=$'\\037'; ${report}; return "$__ended"; }`,
      ...this.watched.map((name) => `function ${name} { __watch ${name} "$@"; }`),
      `__watched=(__watch ${this.watched.map(quoteForBash).join(' ')})`,
    ]
  }

  /** Takes the reports out of the output. */
  reader(onOutput: (bytes: Buffer) => void): (chunk: Buffer) => void {
    return markerSplitter(`\x1b]${this.#start}`, onOutput, (body) => {
      const [, status, words = ''] = /^(\d+);([^]*)$/.exec(body.toString()) ?? []
      if (status && this.endings.length < MAX_ENDINGS)
        this.endings.push({ words: words.split('\x1f'), exitCode: Number(status) })
    })
  }
}
