import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, normalize } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { orUndefined } from '../files/stat.ts'
import { bashJob, oneOffScript, parseDeclarations, readState } from './bash-script.ts'
import { filterVariables, findProgram, type Environment, type ShellProgram } from './environment.ts'
import { parsePowerShellState, powerShellScript } from './powershell-script.ts'
import { guardProcesses, OWNER_VARIABLE } from './process-tree.ts'
import { changesBetween, type Completion, type Job, type Shell } from './shell.ts'

/** Output that stays open for this long after the shell has gone belongs to a leftover process. */
const LEFTOVER_WAIT_MS = 200
const isWindows = process.platform === 'win32'

/**
 * A process for one job, on pipes. Windows has no FIFO to drive a long-lived shell through, and
 * its pseudo-console redraws output as a screen, which breaks long lines and mixed encodings.
 */
export class OneOffShell implements Shell {
  isReusable = true
  readonly #ending = Promise.withResolvers<void>()
  readonly ended = this.#ending.promise
  readonly #program: ShellProgram
  readonly #folder: string
  readonly #env: Environment
  #kill: (() => Promise<void>) | undefined

  constructor(options: { program: ShellProgram; folder: string; env: Environment }) {
    this.#program = options.program
    this.#folder = options.folder
    this.#env = options.env
  }

  pids = (): number[] => []

  async run(job: Job, onOutput: (bytes: Buffer) => void): Promise<Completion> {
    this.isReusable = false
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    const owner = randomUUID()
    const [program = '', ...args] = this.#writeJob(job)
    // bash sets its variables itself: Git Bash spells PATH in its own way.
    const variables = this.#program.syntax === 'bash' ? {} : job.variables
    const child = spawn(program, args, {
      cwd: job.cwd,
      env: filterVariables({ ...this.#env, ...variables, [OWNER_VARIABLE]: owner }),
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: !isWindows,
      windowsHide: true,
    })
    const outputs = [child.stdout, child.stderr]
    for (const output of outputs) output.on('data', onOutput)
    const killAll = child.pid === undefined ? undefined : guardProcesses(child.pid, owner)
    this.#kill = async () => {
      // On Windows the number of a process that has ended may already be another's.
      if (!isWindows || child.exitCode === null) await killAll?.()
      for (const output of outputs) output.destroy()
    }
    const closed = new Promise<false>((resolve) => child.on('close', () => resolve(false)))
    try {
      const [exitCode] = (await once(child, 'exit')) as [number | null]
      const hasLeftovers = await Promise.race([closed, delay(LEFTOVER_WAIT_MS, true)])
      return { exitCode, hasLeftovers, state: orUndefined(() => this.#readState(job)) }
    } finally {
      rmSync(this.#folder, { recursive: true, force: true })
      void closed.then(this.#kill).then(this.#ending.resolve)
    }
  }

  async end(): Promise<void> {
    this.isReusable = false
    if (this.#kill) await this.#kill()
    else this.#ending.resolve()
    await this.ended
  }

  #writeJob(job: Job): string[] {
    const { path, syntax } = this.#program
    const file = join(this.#folder, 'job')
    if (syntax === 'bash') {
      writeFileSync(file, bashJob(job))
      writeFileSync(join(this.#folder, 'state'), '')
      const folder = isWindows ? this.#folder.replaceAll('\\', '/') : this.#folder
      return [path, '--noprofile', '--norc', '-c', oneOffScript(isWindows), 'bash', folder]
    }
    if (typeof job.command !== 'string') {
      // Windows would look for a bare name in the project first.
      const [name = '', ...args] = job.command
      return [findProgram(`${name.replace(/\.exe$/i, '')}.exe`, this.#env) ?? name, ...args]
    }
    writeFileSync(file, job.command)
    const switches = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass']
    return [path, ...switches, '-Command', powerShellScript(this.#folder)]
  }

  #readState(job: Job): Completion['state'] {
    const read = (name: string) => readFileSync(join(this.#folder, name))
    if (this.#program.syntax === 'powershell') {
      const { cwd, before, after } = parsePowerShellState(read('state').toString())
      return { cwd, changes: changesBetween(before, after) }
    }
    const state = readState(read('state'), parseDeclarations(read('before')).exported, job)
    return state && { ...state, cwd: normalize(state.cwd) }
  }
}
