import { delimiter } from 'node:path'
import type { CommandEffect } from '../../shared/effects.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { realOrSame } from '../files/stat.ts'
import {
  commandEnvironment,
  filterVariables,
  pathFolders,
  type Environment,
} from './environment.ts'
import { StateApprovals, type Meaning, type Word } from './inherited.ts'
import type { CommandRun } from './running-command.ts'
import type { SandboxView } from './sandbox/view.ts'
import type { ShellPool } from './shell-pool.ts'
import type { PooledShell } from './shell-starter.ts'
import type { ShellState } from './shell-state.ts'
import type { Completion, Job } from './shell.ts'
import { withheldIn } from './withheld.ts'

interface Parts {
  root: string
  state: ShellState
  view: SandboxView
  pool: ShellPool
}

/** A YAML tool, and a command outside the sandbox, get nothing of what commands left in the shell. */
export const hasState = ({ effect, argv }: Pick<CommandRun, 'effect' | 'argv'>): boolean =>
  !argv && effect.confinement !== 'outside'

/** The variables and functions that one conversation's commands start with, and leave. */
export class CommandSetting {
  readonly #parts: Parts
  readonly #approvals = new StateApprovals()
  #login: Environment = {}

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Reads the person's variables, which the other methods then use. */
  async load(): Promise<this> {
    this.#login = await commandEnvironment()
    return this
  }

  get withheld(): Environment {
    return withheldIn(this.#login)
  }

  meaningOf({ command, cwd }: CommandEffect, words: Word[]): Meaning {
    const { root, state, view, pool } = this.#parts
    // The sandbox keeps the programs in the home folder read-only, even if it is the project.
    const isInProject = (path: string) =>
      isWithin(root, realOrSame(path)) && !isWithin(root, resolvePath(root, '~').real)
    return this.#approvals.meaningOf(command, words, state, {
      login: this.#login,
      cwd,
      isWritable: (path) => isInProject(path) || view.hostPath(path) !== path,
      hostPath: (path) => view.hostPath(path),
      shadowed: pool.starter.knownPrograms?.shadowed() ?? {},
    })
  }

  jobFor(pooled: PooledShell, request: CommandRun): Job {
    const { effect, argv } = request
    const granted = filterVariables(this.withheld, (name) => !!effect.variables?.includes(name))
    const job = { command: argv ?? effect.command, cwd: effect.cwd, variables: granted }
    if (argv) return { ...job, programs: this.#parts.pool.starter.knownPrograms?.shadowed() }
    if (!hasState(request)) return job

    const carried = this.#parts.state.forJob(this.#login)
    const variables = { ...granted, ...pooled.fullPath, ...carried.variables }
    const { PATH } = carried.variables
    if (PATH) variables.PATH = [...this.#sandboxFolders(pooled), PATH].join(delimiter)
    return { ...job, ...carried, variables }
  }

  adopt(pooled: PooledShell, { effect, isByPerson }: CommandRun, completion: Completion): void {
    const changes = completion.state?.changes ?? {}
    if (changes.PATH && pooled.sandboxed) {
      const own = this.#sandboxFolders(pooled)
      const folders = changes.PATH.split(delimiter)
      changes.PATH = folders.filter((folder) => !own.includes(folder)).join(delimiter)
    }
    this.#parts.state.adopt(effect.cwd, completion, this.#login)
    if (!isByPerson) return
    this.#approvals.noteSpelled(effect.command, { ...completion.state?.plain, ...changes })
  }

  /** Those that this command did not get. */
  withheldFrom({ job, pooled }: { job: Job; pooled: PooledShell }): string[] {
    const names = pooled.sandboxed ? Object.keys(this.withheld) : []
    return names.filter((name) => !job.variables[name])
  }

  /** What the sandbox puts at the head of PATH. It stays there, and is no part of the state. */
  #sandboxFolders({ sandboxed }: PooledShell): string[] {
    const own = pathFolders(this.#login)
    const inside = pathFolders(sandboxed?.session.environment(this.#login) ?? {})
    return inside.filter((folder) => !own.includes(folder))
  }
}
