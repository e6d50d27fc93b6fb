import type { Environment } from './environment.ts'
import type { ShellSettings } from './shell-settings.ts'

/** Exported variables that differ from those of a new shell. Null is one that was unset. */
export type Variables = Record<string, string | null>

export interface Job {
  /** A command line, or the words of one program, which no shell then interprets. */
  command: string | string[]
  cwd: string
  variables: Variables
  /** Unexported variables. Left out, none is set and none is saved. */
  plain?: Environment
  /** The text that defines each function. Left out, none is defined. */
  functions?: Environment
  /** Left out, none is set and none is saved. */
  settings?: ShellSettings
  /** Programs that these names stand for, whatever PATH says. */
  programs?: Record<string, string>
  /** The lines of a `StatusWatch`. */
  watchSetup?: string[]
}

export interface Completion {
  /** Null if the shell died before the command ended. */
  exitCode: number | null
  /** Left out if the command did not save its state, as after `exec`. */
  state?: {
    cwd: string
    changes: Variables
    plain?: Environment
    functions?: Environment
    settings?: ShellSettings
  }
  hasLeftovers: boolean
}

/** Runs one job at a time, and owns every process that its jobs start. */
export interface Shell {
  /** False once it has ended, or a job has left a process running or changed the terminal. */
  readonly isReusable: boolean
  /** Settles when the shell and all that it started are gone. */
  readonly ended: Promise<void>
  /** The processes of the sandbox that it runs in, where the system lists them. */
  pids(): number[]
  /** All that `end` would kill, where the sandbox has no process numbers of its own. */
  processes?(): Promise<number[]>
  /** Whether a process that an earlier job detached still runs. `end` would kill it. */
  hasDaemons?(): Promise<boolean>
  run(job: Job, onOutput: (bytes: Buffer) => void): Promise<Completion>
  end(): Promise<void>
}

/** Not carried over: bash or our script owns them, and setting some runs code or changes parsing. */
const SHELL_VARIABLE =
  /^(_|__[a-z]+|PWD|SHLVL|IFS|ENV|PS\d|PROMPT_COMMAND|SHELLOPTS|BASH.*|POSIXLY_CORRECT|GLOBIGNORE|EXECIGNORE|FUNCNEST|TMOUT|S?RANDOM|SECONDS|LINENO|OPTIND|HISTCMD|MAILCHECK|E?UID|PPID)$/

export const isCarried = (name: string) => /^[A-Za-z_]\w*$/.test(name) && !SHELL_VARIABLE.test(name)

export function changesBetween(before: Variables, after: Environment): Variables {
  const names = new Set([...Object.keys(before), ...Object.keys(after)])
  const changed = [...names].filter((name) => (before[name] ?? null) !== (after[name] ?? null))
  return Object.fromEntries(changed.filter(isCarried).map((name) => [name, after[name] ?? null]))
}
