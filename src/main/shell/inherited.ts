// A command runs with what earlier ones left in the shell, also when a rule allows it. This finds
// the part of that which could change what its words mean and which the person has not yet seen.
import { hash } from 'node:crypto'
import { accessSync, constants, statSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import type { Inherited } from '../../shared/effects.ts'
import { orUndefined, statsOf } from '../files/stat.ts'
import { filterVariables, pathFolders, type Environment } from './environment.ts'
import type { ShellState } from './shell-state.ts'
import type { Variables } from './shell.ts'

/** A program that a command line names. */
export interface Word {
  name: string
  /** It runs the project's code, so an activated environment's copy of it can do no more. */
  runsProject: boolean
}

export interface Surroundings {
  /** The person's own variables. */
  login: Environment
  cwd: string
  /** Whether a command that ran unasked could have put a program at this path. */
  isWritable(path: string): boolean
  hostPath(path: string): string
  /** What names meant before an unconfined command put others in their way. */
  shadowed: Record<string, string>
}

export interface Meaning {
  inherited: Inherited[]
  /** The person approved a prompt that showed `inherited`. */
  approve: () => void
}

/** They only tell which environment is active, or how to print. */
const HARMLESS =
  /^(OLDPWD|VIRTUAL_ENV(_PROMPT)?|CONDA_(PREFIX(_\d+)?|DEFAULT_ENV|SHLVL|PROMPT_MODIFIER|(PYTHON_)?EXE)|_CE_(M|CONDA)|NVM_(DIR|BIN|INC|CD_FLAGS)|MANPATH|[A-Z]+ENV_SHELL|CI|(NO|FORCE)_COLOR|LANG|LC_[A-Z]+|TZ)$/
/** They make other programs load or run something, which approving an `export` does not make plain. */
const STEERING =
  /^((DY)?LD_|GIT_|NPM_|XDG_|LESS|PERL|RUBY|PYTHON|MAKE)|(PATH|OPTS|OPTIONS|FLAGS|PAGER|EDITOR|HOME|SHELL|WRAPPER|COMMAND|RC)$|CONFIG/i

const isProgram = (path: string): boolean =>
  statsOf(path) !== undefined &&
  orUndefined(() => (accessSync(path, constants.X_OK), statSync(path).isFile())) === true

const variableKey = (name: string, value: string | null) => JSON.stringify([name, value])

/** The commands whose words an option can turn to other files. The other options change no word. */
const OPTION_MATTERS: [option: RegExp, command: RegExp][] = [
  [/glob/, /[*?[]|[+@!]\(/],
  [/physical/, /\.\./],
  [/allexport/, /=/],
]
const USES_STACK = /\bpushd\b(?![ \t]+[\w./])|~[+-]?\d/

/** Each with the key under which it is approved. */
function settingsBehind(
  command: string,
  { settings, functions }: ShellState,
): [string, Inherited][] {
  const { aliases = {}, options = [], directories = [], umask = '' } = settings
  const words = new Set(command.replaceAll('\\\n', '').split(/[\s;&|()<>`]+/))
  const matters = (name: string) =>
    OPTION_MATTERS.some(([option, uses]) => option.test(name) && uses.test(command))
  const found: [unknown, Inherited][] = []
  // An alias may lead to any other, or to a function.
  for (const name of Object.keys(aliases)) {
    if (words.has(name)) found.push([[aliases, functions], { kind: 'alias', name }])
  }
  for (const name of options.filter(matters)) found.push([true, { kind: 'variable', name }])
  if (directories.length > 0 && USES_STACK.test(command)) {
    found.push([directories, { kind: 'variable', name: 'DIRSTACK' }])
  }
  // Everybody could write the files that the command makes.
  if (/[0145]$/.test(umask)) found.push([umask, { kind: 'variable', name: 'umask' }])
  return found.map(([value, each]) => [hash('sha256', JSON.stringify([each, value])), each])
}

/** What the person has approved of one conversation's shell state. */
export class StateApprovals {
  readonly #approved = new Set<string>()

  /** Approving a command approves the ordinary variables that it spells out. */
  noteSpelled(command: string, changes: Variables): void {
    const words = new Set(command.match(/\w+/g))
    for (const [name, value] of Object.entries(changes)) {
      if (words.has(name) && !STEERING.test(name)) this.#approved.add(variableKey(name, value))
    }
  }

  meaningOf(command: string, words: Word[], state: ShellState, around: Surroundings): Meaning {
    const { login } = around
    const found = new Map(settingsBehind(command, state))
    const env = filterVariables({ ...login, ...state.variables })
    const path = new SearchPath(env, around)

    const isUsed = (name: string) => command.includes('$') && command.includes(name)
    const plain = filterVariables(state.plain, isUsed)
    for (const [name, value] of Object.entries({ ...plain, ...state.variables })) {
      const isHarmless = name === 'PATH' ? path.isPlain : HARMLESS.test(name)
      if (isHarmless || value === (login[name] ?? null)) continue
      found.set(variableKey(name, value), { kind: 'variable', name })
    }

    for (const { name, runsProject } of words) {
      if (Object.hasOwn(state.functions, name)) {
        // A function may call any other.
        const key = hash(
          'sha256',
          JSON.stringify([name, state.functions, state.settings.aliases ?? {}]),
        )
        found.set(key, { kind: 'function', name })
        continue
      }
      const program = path.find(name)
      if (!program) continue
      if (program === path.findAtFirst(name) || (runsProject && path.isActivated(program))) continue
      found.set(`${name}\0${program}`, { kind: 'program', name, path: program })
    }

    const open = [...found].filter(([key]) => !this.#approved.has(key))
    return {
      inherited: open.map(([, inherited]) => inherited),
      approve: () => open.forEach(([key]) => this.#approved.add(key)),
    }
  }
}

/** PATH as it is now, beside the person's own. */
class SearchPath {
  readonly #around: Surroundings
  readonly #folders: string[]
  readonly #added: string[]
  readonly #environments: string[]

  constructor(env: Environment, around: Surroundings) {
    const own = pathFolders(around.login)
    this.#around = around
    // Git Bash spells PATH in its own way, so there any change to it is shown as a variable's.
    this.#folders = process.platform === 'win32' ? [] : (env.PATH ?? '').split(':')
    this.#added = this.#folders.filter((folder) => folder !== '' && !own.includes(folder))
    const prefixes = [env, around.login].flatMap((each) => [each.VIRTUAL_ENV, each.CONDA_PREFIX])
    this.#environments = prefixes.flatMap((prefix) => (prefix ? join(prefix, 'bin') : []))
  }

  /** Whether all that was added to it is an activated environment. */
  get isPlain(): boolean {
    const isExplained = this.#added.every((folder) => this.isActivated(join(folder, 'any')))
    return this.#folders.length > 0 && isExplained
  }

  find(name: string): string | undefined {
    return this.#placesOf(name, this.#folders).find((path) =>
      isProgram(this.#around.hostPath(path)),
    )
  }

  findAtFirst(name: string): string | undefined {
    const { login, shadowed } = this.#around
    if (Object.hasOwn(shadowed, name)) return shadowed[name]
    return this.#placesOf(name, pathFolders(login).filter(isAbsolute)).find(
      (path) => isProgram(path) && this.#isSafe(dirname(path)),
    )
  }

  isActivated(program: string): boolean {
    const folder = dirname(program)
    if (this.#environments.includes(folder)) return true
    return this.#added.includes(folder) && this.#isSafe(folder)
  }

  #isSafe = (folder: string) => isAbsolute(folder) && !this.#around.isWritable(folder)

  #placesOf(name: string, folders: string[]): string[] {
    return name.includes('/') ? [] : folders.map((at) => resolve(this.#around.cwd, at, name))
  }
}
