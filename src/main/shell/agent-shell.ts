import { addAbortListener } from 'node:events'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { BackgroundProcess } from '../../shared/conversation.ts'
import type { CommandEffect, Confinement, Mode } from '../../shared/effects.ts'
import { isWithin } from '../files/paths.ts'
import { BackgroundCommand, type Wait } from './background-command.ts'
import { askForPorts, exceptOpened, portsNamedBy } from './closed-ports.ts'
import { CommandSetting, hasState } from './command-setting.ts'
import { Deadline } from './deadline.ts'
import { commandEnvironment, findShell, type ShellProgram } from './environment.ts'
import type { LateAnswers } from './host-answers.ts'
import { OutputFolder } from './output-folder.ts'
import { Output } from './output.ts'
import { reportOnBackground, reportOnCommand, type Ending, type Report } from './report.ts'
import { RunningCommand, type AskHost, type CommandRun } from './running-command.ts'
import { removeScratch, temporaryFolderOf, type Sandbox } from './sandbox.ts'
import type { Network } from './sandbox/network/network.ts'
import { SandboxView } from './sandbox/view.ts'
import { ShellPool } from './shell-pool.ts'
import type { PooledShell } from './shell-starter.ts'
import { ShellState } from './shell-state.ts'
import { activeEnvironment, installAdvice, workspaceAround } from './workspace.ts'

interface AgentShellOptions {
  root: string
  sandbox: Sandbox
  askHost: AskHost
  /** The folders besides the project that a command may write. */
  writableFolders?: (effects?: CommandEffect[]) => string[]
  onProcessesChange(): void
  program?: ShellProgram
}

/** Long enough to see a command fail at once, or a small server come up. */
const BACKGROUND_START_MS = 700
const MAX_BACKGROUND = 16

/** The shell of one conversation. */
export class AgentShell {
  readonly outputDir: string
  /** Where the files lie that its sandboxed commands see. */
  readonly view: SandboxView
  readonly program: ShellProgram
  readonly state: ShellState
  readonly setting: CommandSetting
  readonly #options: AgentShellOptions
  readonly #folder: string
  readonly #outputs: OutputFolder
  readonly #pool: ShellPool
  readonly #background = new Map<string, BackgroundCommand>()
  readonly #lateAnswers: LateAnswers = new Set()
  #backgroundCount = 0
  #isRunning = false

  constructor(options: AgentShellOptions) {
    const { root, sandbox, program = findShell() } = options
    this.#options = options
    this.program = program
    const folder = (this.#folder = sandbox.scratchFolder())
    const outputDir = (this.outputDir = join(folder, 'output'))
    this.#outputs = new OutputFolder(outputDir)
    this.#pool = new ShellPool({ root, sandbox, program, folder, outputDir })
    this.view = new SandboxView(
      root,
      temporaryFolderOf(folder),
      () => this.#pool.starter.session?.lastLayout,
    )
    this.state = new ShellState(root)
    this.setting = new CommandSetting({
      root,
      state: this.state,
      view: this.view,
      pool: this.#pool,
    })
  }

  async describe(): Promise<string> {
    const { isAvailable } = await this.#options.sandbox.status()
    const { name, lacks } = this.program
    const { root } = this.#options
    const outer = isAvailable
      ? [workspaceAround(root), activeEnvironment(await commandEnvironment())]
      : []
    // A package manager that is kept from these seldom says so.
    const advice = outer.flatMap((path) =>
      path && !isWithin(root, path) ? installAdvice(path) : [],
    )
    const kind = `${name}, ${isAvailable ? 'sandboxed' : 'not sandboxed'}${lacks ? `. ${lacks}` : ''}`
    return [kind, ...advice].join('\n')
  }

  async withheldNames(): Promise<string[]> {
    const { isAvailable } = await this.#options.sandbox.status()
    return isAvailable ? Object.keys((await this.setting.load()).withheld) : []
  }

  /** The background commands that have ended since the model last heard of them. */
  takeEndings(): BackgroundProcess[] {
    const untold = [...this.#background.values()].filter(
      ({ summary, isEndTold }) => !summary.isRunning && !isEndTold,
    )
    for (const background of untold) background.isEndTold = true
    return untold.map(({ summary }) => summary)
  }

  /** Its sandbox's network, while that is open. */
  get network(): Network | undefined {
    return this.#pool.starter.session?.network
  }

  get hasBackground(): boolean {
    return this.#running().length > 0
  }

  warm(mode: Mode): void {
    if (this.#isRunning) return
    this.#pool.starter.granted = this.#options.writableFolders?.() ?? []
    void this.confinement(mode, false).then((confinement) => this.#pool.warm(confinement))
  }

  async confinement(mode: Mode, isOutside: boolean): Promise<Confinement> {
    const { isAvailable } = await this.#options.sandbox.status()
    if (!isAvailable) return 'unconfined'
    if (isOutside) return 'outside'
    return mode === 'plan' ? 'read-only' : 'sandboxed'
  }

  /** Where the next command would run. `lost` is the last directory, if that cannot be used. */
  place(confinement: Confinement): { cwd: string; lost?: string } {
    const { root } = this.#options
    const place = this.state.place((path) => this.view.hostPath(path))
    // A path such as /tmp/x names one folder inside the sandbox and another outside it.
    const isAmbiguous = confinement === 'outside' && !isWithin(root, place.cwd)
    return isAmbiguous ? { cwd: root, lost: place.cwd } : place
  }

  run(request: CommandRun): Promise<Report> {
    this.#isRunning = true
    return this.#run(request).finally(() => (this.#isRunning = false))
  }

  processes(): BackgroundProcess[] {
    return [...this.#background.values()].map(({ summary }) => summary)
  }

  /** What a background command has printed since it was last read, after waiting or stopping it if asked. */
  async readProcess(
    id: string,
    options: Wait & { stop?: boolean; limit: number },
  ): Promise<Report> {
    const background = this.#background.get(id)
    if (!background) {
      const known = [...this.#background.keys()].join(', ') || 'none'
      throw new Error(`There is no background process ${id}. Known ids: ${known}.`)
    }
    const waitedInVain = (await background.wait(options)) ? undefined : options.seconds
    background.firstOutput = ''
    if (options.stop) await background.stop()
    const withheld = this.setting.withheldFrom(background.running)
    return reportOnBackground(background, { limit: options.limit, withheld, waitedInVain })
  }

  /** The end of all that a background command has printed, for the person. */
  async processLog(id: string): Promise<string | undefined> {
    return this.#background.get(id)?.running.output.recent()
  }

  async stopProcess(id: string): Promise<void> {
    await this.#background.get(id)?.stop()
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#running().map((background) => background.stop()))
    await this.#pool.dispose()
    for (const { running } of this.#background.values()) running.output.close()
    await removeScratch(this.#folder)
  }

  #running = () => [...this.#background.values()].filter(({ summary }) => summary.isRunning)

  async #run(request: CommandRun): Promise<Report> {
    const { effect, signal } = request
    if (effect.isBackground && this.#running().length >= MAX_BACKGROUND) {
      throw new Error(`${MAX_BACKGROUND} background processes are running. Stop one first.`)
    }
    this.#pool.starter.granted = this.#options.writableFolders?.([effect]) ?? []
    const pooled = await this.#take(request)
    if (!pooled) return { text: 'Stopped before it started.', isError: true }
    const running = this.#start(pooled, request)
    if (!effect.isBackground) return this.#runInForeground(running, request)

    const background = this.#keep(running, effect)
    const started = delay(BACKGROUND_START_MS, undefined, { signal }).catch(() => background.stop())
    await Promise.race([background.ended, started])
    background.firstOutput = await running.output.peek()
    const withheld = this.setting.withheldFrom(running)
    return reportOnBackground(background, { limit: request.limit, withheld })
  }

  async #take({ effect, onlyReads, isSearch, signal }: CommandRun): Promise<PooledShell | null> {
    const kind = onlyReads ? 'offline' : effect.confinement
    const pooled = await this.#pool.take(isSearch ? 'search' : kind, signal)
    const closed = pooled?.sandboxed?.closedPorts ?? []
    const ports = portsNamedBy(effect.command).filter((port) => closed.includes(port))
    if (!pooled || ports.length === 0) return pooled
    await this.#pool.giveBack(pooled)
    await askForPorts(ports, this.#options.askHost, signal)
    return this.#pool.take(effect.confinement, signal, ports)
  }

  #start(pooled: PooledShell, request: CommandRun): RunningCommand {
    const job = this.setting.jobFor(pooled, request)
    const output = new Output(this.#outputs)
    const askHost = exceptOpened(pooled.sandboxed?.openedPorts ?? [], this.#options.askHost)
    const lateAnswers = this.#lateAnswers
    const running = new RunningCommand({ pooled, request, job, output, askHost, lateAnswers })
    const tail = () => output.live()
    running.onOutput = () => request.showOutput(tail)
    return running
  }

  async #runInForeground(running: RunningCommand, request: CommandRun): Promise<Report> {
    const { effect, argv, signal, timeoutSeconds } = request
    const { pooled } = running
    using _files = pooled.sandboxed?.launch.hold()
    let interruption: Ending['interruption']
    const end = (why: Ending['interruption']) => {
      interruption ??= why
      void pooled.shell.end()
    }
    const deadline = (running.deadline = new Deadline(timeoutSeconds * 1000, () => end('timeout')))
    const listener = addAbortListener(signal, () => end('stopped'))
    const completion = await running.completion
      .catch(async (error: unknown) => {
        await pooled.shell.end()
        throw error
      })
      .finally(() => {
        listener[Symbol.dispose]()
        deadline.cancel()
      })

    if (!interruption) await running.awaitNetwork(completion, signal)
    if (hasState(request)) {
      const kept = interruption ? { ...completion, state: undefined } : completion
      this.setting.adopt(pooled, request, kept)
    }
    const leftover =
      completion.hasLeftovers && !interruption ? this.#keep(running, effect) : undefined
    if (!leftover) {
      running.finish()
      await this.#pool.giveBack(pooled)
    }
    const others = this.#running()
    await Promise.all(others.map((background) => background.findServers()))
    const missedVariables = !argv && !hasState(request) && this.state.hasVariables
    const otherProcesses = others
      .filter((other) => other !== leftover)
      .map(({ summary }) => summary.id)
    return reportOnCommand(running, {
      completion,
      interruption,
      leftover,
      otherProcesses,
      missedVariables,
      directory: hasState(request) ? this.state.save().cwd : undefined,
      withheld: this.setting.withheldFrom(running),
    })
  }

  #keep(running: RunningCommand, { command, confinement }: CommandEffect): BackgroundCommand {
    for (const [id, old] of this.#background) {
      if (this.#background.size < MAX_BACKGROUND || old.summary.isRunning) continue
      old.running.output.close()
      this.#background.delete(id)
    }
    const id = `p${++this.#backgroundCount}`
    const onChange = () => this.#options.onProcessesChange()
    const background = new BackgroundCommand(id, command, running, onChange)
    this.#background.set(id, background)
    onChange()
    this.#pool.warm(confinement)
    return background
  }
}
