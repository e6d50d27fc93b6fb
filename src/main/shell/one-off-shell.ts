import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join, normalize, sep, toNamespacedPath } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import spawn from 'cross-spawn'
import { whenFree } from '../files/held.ts'
import { orUndefined } from '../files/stat.ts'
import {
  bashJob,
  FOLDER_VARIABLE,
  oneOffScript,
  parseDeclarations,
  readState,
} from './bash-script.ts'
import {
  filterVariables,
  PYTHON_ON_PIPES,
  type Environment,
  type ShellProgram,
} from './environment.ts'
import { mayCapture, MIXED_ENCODING } from './powershell-encoding.ts'
import {
  parsePowerShellState,
  POWERSHELL_SWITCHES,
  powerShellScript,
  withoutPadding,
} from './powershell-script.ts'
import { newProcessTree, OWNER_VARIABLE } from './process-tree.ts'
import { removeFolder } from './remove-folder.ts'
import { changesBetween, type Completion, type Job, type Shell, type Variables } from './shell.ts'
import { gitBashFolders, keptFromConversion, nativeWords } from './windows-program.ts'

/** What still runs or holds the output this long after the shell has gone is a leftover process. */
const LEFTOVER_WAIT_MS = 200
const LOOK_EVERY_MS = 500
const isWindows = process.platform === 'win32'

interface Start {
  argv: string[]
  variables: Variables
  cwd?: string
}

/** In Git Bash `2>nul` makes a file that Explorer cannot delete. Only this form of path reaches it. */
function removeNul(folder: string): void {
  orUndefined(() => unlinkSync(`${toNamespacedPath(folder).replace(/\\$/, '')}\\nul`))
}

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
    const owner = randomUUID()
    const { argv, variables, cwd = job.cwd } = this.#writeJob(job)
    const [program = '', ...args] = argv
    const tree = newProcessTree(owner)
    this.#kill = () => tree.end().then(this.#ending.resolve)
    const child = spawn(program, args, {
      cwd,
      env: filterVariables({
        ...PYTHON_ON_PIPES,
        ...this.#env,
        ...variables,
        [OWNER_VARIABLE]: owner,
      }),
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: !isWindows,
      windowsHide: true,
    })
    tree.add(child.pid)
    const outputs = [child.stdout!, child.stderr!]
    const isPadded = this.#program.syntax === 'powershell'
    for (const output of outputs)
      output.on('data', (bytes: Buffer) => onOutput(isPadded ? withoutPadding(bytes) : bytes))
    const closed = new Promise((resolve) => child.on('close', resolve))
    this.#kill = async () => {
      await tree.end()
      child.kill('SIGKILL')
      for (const output of outputs) output.destroy()
    }
    const isOver = closed.then(async () => {
      for (let ms = 10; tree.hasProcesses; ms = Math.min(ms * 2, LOOK_EVERY_MS)) await delay(ms)
    })
    try {
      const [exitCode] = (await once(child, 'exit')) as [number | null]
      const hasLeftovers = await Promise.race([
        isOver.then(() => false),
        delay(LEFTOVER_WAIT_MS, true),
      ])
      const state =
        typeof job.command === 'string'
          ? await whenFree(() => this.#readState(job)).catch(() => undefined)
          : undefined
      if (isWindows && this.#program.syntax === 'bash')
        [job.cwd, state?.cwd ?? job.cwd].forEach(removeNul)
      return { exitCode, hasLeftovers, state }
    } finally {
      // A virus scanner may still hold its files, so nothing waits for this.
      void removeFolder(this.#folder)
      void isOver.then(this.#kill).then(this.#ending.resolve)
    }
  }

  async end(): Promise<void> {
    this.isReusable = false
    if (this.#kill) await this.#kill()
    else this.#ending.resolve()
    await this.ended
  }

  #writeJob(job: Job): Start {
    const { command, cwd } = job
    const shell = this.#program
    if (typeof command !== 'string' && isWindows) {
      const argv = nativeWords(command, { cwd, env: this.#env, shell })
      const PATH = [this.#env.PATH, ...gitBashFolders(shell)].join(delimiter)
      if (argv) return { argv, variables: { PATH, ...job.variables } }
      return this.#writeBashJob({
        ...job,
        variables: { ...keptFromConversion(command), ...job.variables },
      })
    }
    if (shell.syntax === 'bash') return this.#writeBashJob(job)
    if (typeof command !== 'string') return { argv: command, variables: job.variables }

    this.#write('job', command)
    const hasMixedEncoding = isWindows && mayCapture(command)
    if (hasMixedEncoding) this.#write('encoding.cs', MIXED_ENCODING)
    const script = powerShellScript(this.#folder, hasMixedEncoding)
    return {
      argv: [shell.path, ...POWERSHELL_SWITCHES, '-Command', script],
      variables: job.variables,
    }
  }

  /** bash sets the job's variables itself: Git Bash spells PATH in its own way. */
  #writeBashJob(job: Job): Start {
    this.#write('job', bashJob(job))
    return {
      argv: [this.#program.path, '--noprofile', '--norc', '-c', oneOffScript(isWindows), 'bash'],
      variables: { [FOLDER_VARIABLE]: this.#folder.replaceAll(sep, '/') },
      // It enters the job's directory itself. Started there, it would lose where `cd -` leads.
      cwd: dirname(this.#program.path),
    }
  }

  #write(name: string, content: string | Buffer): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    writeFileSync(join(this.#folder, name), content)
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
