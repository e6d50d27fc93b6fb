import { execFile } from 'node:child_process'
import { randomBytes, randomUUID } from 'node:crypto'
import { closeSync, constants, mkdirSync, openSync, readSync, rmSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { IPty } from 'node-pty'
import { orUndefined } from '../files/stat.ts'
import { bashJob, readState, supervisorScript } from './bash-script.ts'
import type { Environment } from './environment.ts'
import { markerReader, type Marker } from './markers.ts'
import {
  confinedBelow,
  GRACE_MS,
  guardProcesses,
  OWNER_VARIABLE,
  processesOf,
} from './process-tree.ts'
import { COLUMNS, ROWS, spawnTerminal } from './pty.ts'
import { type Completion, type Job, type Shell } from './shell.ts'

export interface TerminalOptions {
  bash: string
  /** For the files through which the app and the shell talk. Only `state` need be writable. */
  folder: string
  env: Environment
  /** Puts the shell into a sandbox. */
  confine?: (argv: string[]) => Promise<string[]>
  /** The shell is the first process of its own PID namespace. */
  isInit?: boolean
}

const MAX_STATE_BYTES = 512 * 1024
const START_TIMEOUT_MS = 20_000

/** A long-lived bash on a pty. See `supervisorScript` for its side. */
export class TerminalShell implements Shell {
  isReusable = true
  readonly ended: Promise<void>
  readonly #pty: IPty
  readonly #options: TerminalOptions
  readonly #files: ControlFiles
  readonly #killAll: (() => Promise<void>) | undefined
  // Digits only, which no terminal setting translates.
  readonly #secret = randomBytes(8).readBigUInt64BE().toString()
  readonly #stateBuffer = Buffer.allocUnsafeSlow(MAX_STATE_BYTES)
  #onOutput: (bytes: Buffer) => void = () => {}
  #onMarker: ((marker: Marker | null) => void) | undefined
  #hasExited = false
  #jobLength = 0
  #stateLength = 0

  static async start(options: TerminalOptions): Promise<TerminalShell> {
    const { bash, folder, confine, isInit = false } = options
    const env = isInit ? options.env : { ...options.env, [OWNER_VARIABLE]: randomUUID() }
    const files = await openControlFiles(folder, env)
    const argv = [bash, '--noprofile', '--norc', '-c', supervisorScript(isInit), 'bash', folder]
    let pty: IPty
    try {
      pty = spawnTerminal((await confine?.(argv)) ?? argv, env)
    } catch (error) {
      files.remove()
      throw error
    }
    const shell = new TerminalShell(pty, files, { ...options, env })
    await shell.#handshake()
    return shell
  }

  private constructor(pty: IPty, files: ControlFiles, options: TerminalOptions) {
    this.#pty = pty
    this.#files = files
    this.#options = options
    const owner = options.env[OWNER_VARIABLE]
    this.#killAll = owner && !options.isInit ? guardProcesses(pty.pid, owner) : undefined
    const read = markerReader(
      this.#secret,
      (bytes) => this.#onOutput(bytes),
      (marker) => this.#onMarker?.(marker),
    )
    pty.onData((data) => read(data as unknown as Buffer))
    this.ended = new Promise((resolve) => pty.onExit(resolve)).then(() => this.#cleanUp())
  }

  pids(): number[] {
    return this.#options.isInit && !this.#hasExited ? confinedBelow(this.#pty.pid) : []
  }

  async processes(): Promise<number[]> {
    const owner = this.#options.env[OWNER_VARIABLE]
    // In a PID namespace a daemon counts as a leftover, so its shell never becomes idle.
    if (!owner || this.#options.isInit) return []
    return processesOf(this.#pty.pid, owner)
  }

  async hasDaemons(): Promise<boolean> {
    return (await this.processes()).some((other) => other !== this.#pty.pid)
  }

  async run(job: Job, onOutput: (bytes: Buffer) => void): Promise<Completion> {
    if (!this.isReusable) return { exitCode: null, hasLeftovers: false }
    // Covers all of the last job, which may hold a variable that was granted to it alone.
    const written = bashJob(job)
    const script = Buffer.concat([written], Math.max(written.length, this.#jobLength))
    this.#jobLength = written.length
    if (writeSync(this.#files.job, script, 0, script.length, 0) < script.length) {
      throw new Error('The disk is full, so the command was not run.')
    }
    writeSync(this.#files.state, '\0'.padEnd(this.#stateLength), 0)
    orUndefined(() => this.#pty.resize(COLUMNS, ROWS))
    // The first line break ends whatever a command may have written to the FIFO.
    writeSync(this.#files.trigger, `\n${this.#secret}\n`)
    const marker = await this.#nextMarker(onOutput)
    if (!marker) return { exitCode: null, hasLeftovers: false }

    const { exitCode, hasLeftovers, isTerminalIntact } = marker
    if (hasLeftovers || !isTerminalIntact) this.isReusable = false
    return { exitCode, hasLeftovers, state: this.#readState(job) }
  }

  async end(): Promise<void> {
    this.isReusable = false
    await (this.#killAll ? this.#killAll() : this.#endNamespace())
    await this.ended
  }

  async #endNamespace(): Promise<void> {
    const running = () => this.pids().slice(1)
    for (const pid of running()) orUndefined(() => process.kill(pid, 'SIGTERM'))
    for (let waited = 0; waited < GRACE_MS && running().length > 0; waited += 20) await delay(20)
    // With its first process the kernel ends the whole namespace, and only then does bwrap exit.
    const [init = this.#pty.pid] = this.pids()
    if (!this.#hasExited) orUndefined(() => process.kill(init, 'SIGKILL'))
  }

  async #handshake(): Promise<void> {
    let said = ''
    const timer = setTimeout(() => void this.end(), START_TIMEOUT_MS)
    writeSync(this.#files.trigger, `${this.#secret}\n`)
    const marker = await this.#nextMarker((bytes) => (said += bytes.toString()))
    clearTimeout(timer)
    if (!marker) throw new Error(`The shell could not start, so nothing was run. ${said.trim()}`)
  }

  #nextMarker(onOutput: (bytes: Buffer) => void): Promise<Marker | null> {
    this.#onOutput = onOutput
    return new Promise((resolve) => (this.#onMarker = resolve))
  }

  #readState(job: Job): Completion['state'] {
    if (this.#hasExited) return undefined
    const length = readSync(this.#files.state, this.#stateBuffer, 0, MAX_STATE_BYTES, 0)
    this.#stateLength = length
    const before = { ...this.#options.env, ...job.variables }
    return readState(this.#stateBuffer.subarray(0, length), before, job)
  }

  async #cleanUp(): Promise<void> {
    this.isReusable = false
    this.#hasExited = true
    await this.#killAll?.()
    this.#files.remove()
    this.#onMarker?.(null)
  }
}

interface ControlFiles {
  trigger: number
  job: number
  state: number
  remove(): void
}

/** The app keeps the files open, so that a command cannot redirect it by replacing one. */
async function openControlFiles(folder: string, env: Environment): Promise<ControlFiles> {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  await promisify(execFile)('mkfifo', ['-m', '600', join(folder, 'trigger')], { env })
  const descriptors = {
    trigger: openSync(join(folder, 'trigger'), constants.O_RDWR | constants.O_NONBLOCK),
    job: openSync(join(folder, 'job'), 'w'),
    state: openSync(join(folder, 'state'), 'w+'),
  }
  return {
    ...descriptors,
    remove() {
      for (const descriptor of Object.values(descriptors)) closeSync(descriptor)
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
