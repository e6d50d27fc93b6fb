import { statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { orUndefined, realOrSame } from '../files/stat.ts'
import { type Environment, filterVariables } from './environment.ts'
import { type Completion, isCarried, type Variables } from './shell.ts'

/** All of the state, as JSON. What is left out is as in a new shell. */
export interface SavedShell {
  cwd?: string
  variables?: Variables
  plain?: Environment
}

/** What carries over from one command to the next. It lives here, so no shell's death loses it. */
export class ShellState {
  variables: Variables = {}
  plain: Environment = {}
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
    return { cwd, variables: this.variables, plain: this.plain }
  }

  restore({ cwd = this.#root, variables = {}, plain = {} }: SavedShell): void {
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

  adopt(ranIn: string, { state, exitCode }: Completion, hadVariables: boolean): void {
    const couldNotEnter = !state && exitCode === 125
    if (couldNotEnter) this.#cwd = this.#root
    else this.#cwd = state && isAbsolute(state.cwd) ? state.cwd : ranIn
    this.variables = { ...this.variables, ...state?.changes }
    if (hadVariables && state?.plain) this.plain = filterVariables(state.plain, isCarried)
  }
}
