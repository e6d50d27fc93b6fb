import { statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { orUndefined, realOrSame } from '../files/stat.ts'
import { type Environment, filterVariables } from './environment.ts'
import { quoteForBash } from './bash-script.ts'
import { managerFunctions } from './shell-functions.ts'
import type { ShellSettings } from './shell-settings.ts'
import { type Completion, isCarried, type Job, type Variables } from './shell.ts'

/** Bash sets these itself, unexported. */
const BASHS_OWN = /^(HOST(NAME|TYPE)|(MACH|OS)TYPE|OPTERR|EPOCH\w+|COLUMNS|LINES|COMP_\w+|SHELL)$/

/** All of the state, as JSON. What is left out is as in a new shell. */
export interface SavedShell {
  cwd?: string
  variables?: Variables
  plain?: Environment
  functions?: Environment
  settings?: ShellSettings
}

/** What carries over from one command to the next. It lives here, so no shell's death loses it. */
export class ShellState {
  variables: Variables = {}
  plain: Environment = {}
  /** Those that commands defined, each as the text that does so. */
  functions: Environment = {}
  settings: ShellSettings = {}
  readonly #root: string
  #cwd: string

  constructor(root: string) {
    this.#root = root
    this.#cwd = root
  }

  /** Bash keeps OLDPWD for `cd -`; that alone is nothing the model would miss. */
  get hasVariables(): boolean {
    return Object.keys({ ...this.variables, ...this.plain }).some((name) => name !== 'OLDPWD')
  }

  save(): SavedShell {
    const cwd = this.#cwd === this.#root ? undefined : this.#cwd
    const { variables, plain, functions, settings } = this
    return { cwd, variables, plain, functions, settings }
  }

  /** What a command starts with, given the person's own variables. */
  forJob(login: Environment): Pick<Job, 'variables' | 'plain' | 'functions' | 'settings'> {
    const functions = { ...managerFunctions(login, quoteForBash), ...this.functions }
    return { variables: this.variables, plain: this.plain, functions, settings: this.settings }
  }

  restore({
    cwd = this.#root,
    variables = {},
    plain = {},
    functions = {},
    settings = {},
  }: SavedShell): void {
    this.settings = settings
    this.functions = functions
    this.#cwd = cwd
    this.variables = variables
    this.plain = plain
  }

  /** Where the next command runs. If the last directory is gone, that is the root, and `lost` names it. */
  place(hostPath: (path: string) => string): { cwd: string; lost?: string } {
    const path = hostPath(this.#cwd)
    const real = realOrSame(path)
    const isThere = orUndefined(() => statSync(real).isDirectory()) === true
    if (isThere && path === this.#cwd) return { cwd: real }
    // A link in the sandbox's /tmp resolves differently for the app, so it counts as lost.
    if ((isThere && real === path) || this.#cwd === this.#root) return { cwd: this.#cwd }
    return { cwd: this.#root, lost: this.#cwd }
  }

  adopt(ranIn: string, { state, exitCode }: Completion, login: Environment): void {
    const couldNotEnter = !state && exitCode === 125
    if (couldNotEnter) this.#cwd = this.#root
    else this.#cwd = state && isAbsolute(state.cwd) ? state.cwd : ranIn
    this.variables = { ...this.variables, ...state?.changes }
    this.settings = state?.settings ?? this.settings
    if (state?.plain) {
      this.plain = filterVariables(state.plain, (name) => isCarried(name) && !BASHS_OWN.test(name))
    }
    if (state?.functions) {
      const given = managerFunctions(login, quoteForBash)
      this.functions = filterVariables(state.functions, (name, text) => text !== given[name])
    }
  }
}
