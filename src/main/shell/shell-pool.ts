import { mkdirSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Confinement } from '../../shared/effects.ts'
import { unlessAborted } from '../files/abort.ts'
import { orUndefined } from '../files/stat.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { commandEnvironment, pathFolders, UNATTENDED } from './environment.ts'
import type { Environment, ShellProgram } from './environment.ts'
import { KnownPrograms } from './known-programs.ts'
import type { Network } from './sandbox/network/network.ts'
import type { ProxyClient } from './sandbox/network/proxy.ts'
import { OneOffShell } from './one-off-shell.ts'
import type { Sandbox } from './sandbox.ts'
import type { SandboxSession } from './sandbox/sandbox-session.ts'
import { mountAt, type Layout, type Mount } from './sandbox/layout.ts'
import { GitTrace } from './sandbox/git-trace.ts'
import type { Launch } from './sandbox/launch.ts'
import type { Shell, Variables } from './shell.ts'
import { TerminalShell } from './terminal-shell.ts'

/**
 * `offline` is `read-only` without any network, not even the sandbox's own. `search` is `offline`
 * without the denied files that only builds may use.
 */
type ShellKind = Confinement | 'offline' | 'search'

/** A shell with what it was started in. One command at a time takes it from the pool. */
export interface PooledShell {
  shell: Shell
  confinement: ShellKind
  /** Restores the person's whole PATH. The shell's own lacks the folders that commands can write. */
  fullPath: Variables
  sandboxed?: {
    session: SandboxSession
    layout: Layout
    network: Network
    launch: Launch
    /** The person's ports that it cannot reach, and those that its command was allowed. */
    closedPorts: number[]
    openedPorts: number[]
  }
  /** Set where commands are held to reading. */
  gitTrace?: GitTrace
  /** The command that has it now, which the proxy asks about hosts. */
  client?: ProxyClient
  isTaken?: boolean
  /** Call it once the sandbox has taken in what a command changed. */
  onSettled?: () => void
}

interface PoolOptions {
  root: string
  sandbox: Sandbox
  program: ShellProgram
  folder: string
  outputDir: string
}

const MAX_ATTEMPTS = 3
/** Long enough for a command's result to reach the model first. */
const RENEW_AFTER_MS = 100

const isOffline = (kind: ShellKind) => kind === 'offline' || kind === 'search'

const isConfined = (confinement: ShellKind) =>
  confinement !== 'unconfined' && confinement !== 'outside'

const closedIn = (network: Network, confinement: ShellKind, opened: number[]) =>
  isOffline(confinement) ? [] : network.closedPorts.filter((port) => !opened.includes(port))

/** Keeps one conversation's shell for each confinement, and replaces one that is out of date. */
export class ShellPool {
  session: SandboxSession | undefined
  /** Recorded before the first command that could write outside the project. */
  knownPrograms: KnownPrograms | undefined
  /** The folders besides the project that the next sandboxed command may write. */
  granted: string[] = []
  readonly #options: PoolOptions
  readonly #idle = new Map<ShellKind, Promise<PooledShell>>()
  readonly #starting = new Set<Promise<unknown>>()
  readonly #shells = new Set<PooledShell>()
  #openingSession: Promise<SandboxSession> | undefined
  #count = 0
  #pendingTakes = 0
  #activityCount = 0
  #isDisposed = false

  constructor(options: PoolOptions) {
    this.#options = options
  }

  /** Starts a shell, or replaces one that is out of date, ahead of the command that will need it. */
  warm(confinement: ShellKind): void {
    if (this.#isDisposed) return
    this.#noteActivity()
    const starting = this.#renew(this.#idle.get(confinement), confinement)
    this.#idle.set(confinement, starting)
    this.#starting.add(starting)
    // The command that needs this shell tries again, and reports why it fails.
    starting.finally(() => this.#starting.delete(starting)).catch(() => {})
  }

  /** Null if the signal aborts first, as it may while a huge folder is searched for repositories. */
  async take(
    confinement: ShellKind,
    signal: AbortSignal,
    opened: number[] = [],
  ): Promise<PooledShell | null> {
    if (signal.aborted) return null
    const taking = this.#take(confinement, opened)
    await unlessAborted(taking, signal).catch(() => {})
    if (!signal.aborted) return taking
    taking.then((late) => this.giveBack(late)).catch(() => {})
    return null
  }

  async giveBack(pooled: PooledShell): Promise<void> {
    const { shell, confinement } = pooled
    pooled.client = undefined
    pooled.isTaken = false
    this.#noteActivity()
    if (!shell.isReusable || this.#idle.has(confinement)) return shell.end()
    const idle = Promise.resolve(pooled)
    this.#idle.set(confinement, idle)
    pooled.onSettled = () => void this.#renewIfOutdated(idle)
  }

  /** Ends the shells and the sandbox's network. The next command starts them again. */
  async endIdleShells(): Promise<void> {
    const activityCount = this.#activityCount
    await Promise.allSettled(this.#starting)
    const shells = [...this.#shells].map(({ shell }) => shell)
    const daemons = await Promise.all(shells.map(async (shell) => shell.hasDaemons?.()))
    if (daemons.includes(true) || activityCount !== this.#activityCount) return
    this.#idle.clear()
    await Promise.all([...shells.map((shell) => shell.end()), this.session?.closeNetwork()])
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    this.#noteActivity()
    await Promise.allSettled(this.#starting)
    await Promise.all([...this.#shells].map(({ shell }) => shell.end()))
    await this.session?.dispose()
  }

  /** A background command keeps its shell taken, so the pool is never idle while one runs. */
  #noteActivity(): void {
    const { idlePools } = this.#options.sandbox
    const isBusy = this.#pendingTakes > 0 || [...this.#shells].some(({ isTaken }) => isTaken)
    this.#activityCount++
    if (isBusy || this.#isDisposed) idlePools.delete(this)
    else idlePools.add(this)
  }

  async #take(confinement: ShellKind, opened: number[]): Promise<PooledShell> {
    const idle = this.#idle.get(confinement)
    this.#idle.delete(confinement)
    this.#pendingTakes++
    this.#noteActivity()
    try {
      await idle?.catch(() => undefined)
      if (isConfined(confinement) && !isOffline(confinement))
        await this.session?.network?.update?.()
      const pooled = await this.#renew(idle, confinement, opened)
      await pooled.sandboxed?.network.hostPorts?.beforeCommand()
      pooled.isTaken = true
      return pooled
    } finally {
      this.#pendingTakes--
      this.#noteActivity()
    }
  }

  /** After a change of git's settings, say, the new sandbox starts while the model replies. */
  async #renewIfOutdated(idle: Promise<PooledShell>): Promise<void> {
    const { sandboxed, confinement } = await idle
    await delay(RENEW_AFTER_MS, undefined, { ref: false })
    if (!sandboxed || confinement !== 'sandboxed' || this.#idle.get(confinement) !== idle) return
    if (sandboxed.launch.isSpent || !sandboxed.layout.isCurrent()) this.warm(confinement)
  }

  async #renew(
    idle: Promise<PooledShell> | undefined,
    confinement: ShellKind,
    opened: number[] = [],
  ) {
    const pooled = await idle?.catch(() => undefined)
    if (pooled && (await this.#isUpToDate(pooled, opened))) return pooled
    void pooled?.shell.end()
    return this.#start(confinement, opened)
  }

  async #isUpToDate(
    { shell, confinement, sandboxed }: PooledShell,
    opened: number[],
  ): Promise<boolean> {
    if (!sandboxed) return shell.isReusable
    const { session, layout, network, launch, closedPorts, openedPorts } = sandboxed
    const ports = [closedIn(network, confinement, opened), opened]
    if (!isDeepStrictEqual(ports, [closedPorts, openedPorts])) return false
    const [isRefreshed, current] = await Promise.all([
      shell.isReusable && session.refresh(launch),
      this.#layoutFor(session, confinement),
    ])
    launch.take()
    const isAlive = shell.isReusable && network.isOpen && !launch.isSpent
    return isAlive && isRefreshed && current === layout
  }

  async #start(confinement: ShellKind, opened: number[] = []): Promise<PooledShell> {
    if (this.#isDisposed) throw new Error('The conversation has been closed.')
    const starting = this.#launch(confinement, opened).then((pooled) => {
      this.#shells.add(pooled)
      void pooled.shell.ended.then(() => {
        this.#shells.delete(pooled)
        if (pooled.isTaken) this.#noteActivity()
      })
      return pooled
    })
    this.#starting.add(starting)
    return starting.finally(() => this.#starting.delete(starting))
  }

  async #launch(confinement: ShellKind, opened: number[]): Promise<PooledShell> {
    const { program, outputDir } = this.#options
    mkdirSync(outputDir, { recursive: true, mode: 0o700 })
    const inherited = { ...(await commandEnvironment()), ...UNATTENDED }
    if (isConfined(confinement)) return this.#launchConfined(confinement, inherited, opened)

    const { env, fullPath } = this.#splitPath(inherited, [])
    this.knownPrograms ??= new KnownPrograms(env)
    const folder = this.#nextFolder()
    const isOneOff = process.platform === 'win32' || program.syntax === 'powershell'
    const shell = isOneOff
      ? new OneOffShell({ program, folder, env })
      : await TerminalShell.start({ bash: program.path, folder, env })
    return { shell, confinement, fullPath }
  }

  #layoutFor = (session: SandboxSession, kind: ShellKind) =>
    session.layout(kind !== 'sandboxed', this.granted, kind === 'search')

  #nextFolder = () => join(this.#options.folder, `shell-${++this.#count}`)

  async #launchConfined(
    confinement: ShellKind,
    inherited: Environment,
    opened: number[],
  ): Promise<PooledShell> {
    const { root, sandbox, folder, outputDir } = this.#options
    this.#openingSession ??= sandbox.openSession(root, folder, [outputDir])
    const session = (this.session = await this.#openingSession)
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const layout = await this.#layoutFor(session, confinement)
      const pooled = await this.#launchIn(session, layout, confinement, inherited, opened).catch(
        // A file or a socket that it was to cover may have gone meanwhile.
        (error: unknown) => (layout.isCurrent() ? Promise.reject(error) : undefined),
      )
      if (!pooled) continue
      if (session.backend.isInForce(layout, pooled.shell.pids())) return pooled
      await pooled.shell.end()
    }
    throw new Error(
      'The sandbox could not start: something keeps moving the files that it protects.',
    )
  }

  async #launchIn(
    session: SandboxSession,
    layout: Layout,
    confinement: ShellKind,
    inherited: Environment,
    openedPorts: number[],
  ) {
    const { program, outputDir } = this.#options
    const folder = this.#nextFolder()
    let pooled: PooledShell | undefined
    const { network, ...proxy } = await session.connect(() => pooled?.client)
    const launch = session.launch(layout, `${folder}-mounts`, outputDir)
    const gitTrace = confinement === 'offline' ? new GitTrace(launch.scratch) : undefined
    const mounts: Mount[] = [
      ...launch.mounts,
      ...(gitTrace ? [gitTrace.mount] : []),
      ...network.mounts,
      { path: folder, access: 'read' },
      { path: join(folder, 'state'), access: 'write' },
    ]
    const { env, fullPath } = this.#splitPath(
      { ...session.environment(inherited), ...launch.variables, ...gitTrace?.variables },
      layout.mounts,
    )
    const closedPorts = closedIn(network, confinement, openedPorts)
    const isInit = session.backend.hasNamespaces
    const shell = await TerminalShell.start({
      bash: program.path,
      folder,
      env: proxy.addTo(env),
      isInit,
      confine: (argv) =>
        session.backend.confine({
          argv,
          mounts,
          network: isOffline(confinement) ? undefined : network,
          closedPorts,
          isInit,
          scratch: launch.scratch,
        }),
    }).catch((error: unknown) => launch.dispose().then(() => Promise.reject(error)))
    network.adopt?.(shell)
    void shell.ended.then(() => {
      proxy.dismiss()
      void launch.dispose()
    })
    return (pooled = {
      shell,
      confinement,
      fullPath,
      gitTrace,
      sandboxed: { session, layout, network, launch, closedPorts, openedPorts },
    })
  }

  /** Takes writable folders off PATH: a program planted there could replace one that a rule allows. */
  #splitPath(env: Environment, mounts: Mount[]): { env: Environment; fullPath: Variables } {
    const { root } = this.#options
    const isSafe = (path: string) => {
      const access = mountAt(mounts, path)?.access
      if (access === 'write' || access === 'pinned') return false
      // The sandbox keeps the programs in the home folder read-only, even if it is the project.
      return !isWithin(root, path) || isWithin(root, resolvePath(root, '~').real)
    }
    const PATH = pathFolders(env)
      .filter((folder) => isAbsolute(folder) && isSafe(folder))
      .filter((folder) => orUndefined(() => isSafe(resolvePath(root, folder).real)))
      .join(delimiter)
    // Git Bash would not understand PATH as Windows spells it.
    const canRestore = PATH !== env.PATH && process.platform !== 'win32'
    return { env: { ...env, PATH }, fullPath: canRestore ? { PATH: env.PATH ?? '' } : {} }
  }
}
