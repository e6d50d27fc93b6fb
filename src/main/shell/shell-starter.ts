import { mkdirSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { Confinement } from '../../shared/effects.ts'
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
export type ShellKind = Confinement | 'offline' | 'search'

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

export interface StarterOptions {
  root: string
  sandbox: Sandbox
  program: ShellProgram
  folder: string
  outputDir: string
}

const MAX_ATTEMPTS = 3

export const isOffline = (kind: ShellKind) => kind === 'offline' || kind === 'search'

export const isConfined = (confinement: ShellKind) =>
  confinement !== 'unconfined' && confinement !== 'outside'

export const closedIn = (network: Network, confinement: ShellKind, opened: number[]) =>
  isOffline(confinement) ? [] : network.closedPorts.filter((port) => !opened.includes(port))

/** Starts one conversation's shells, each in the sandbox that its kind calls for. */
export class ShellStarter {
  session: SandboxSession | undefined
  /** Recorded before the first command that could write outside the project. */
  knownPrograms: KnownPrograms | undefined
  /** The folders besides the project that the next sandboxed command may write. */
  granted: string[] = []
  readonly #options: StarterOptions
  #openingSession: Promise<SandboxSession> | undefined
  #count = 0

  constructor(options: StarterOptions) {
    this.#options = options
  }

  async start(confinement: ShellKind, opened: number[]): Promise<PooledShell> {
    const { program, outputDir } = this.#options
    mkdirSync(outputDir, { recursive: true, mode: 0o700 })
    const inherited = { ...(await commandEnvironment()), ...UNATTENDED }
    if (isConfined(confinement)) return this.#startConfined(confinement, inherited, opened)

    const { env, fullPath } = this.#splitPath(inherited, [])
    this.knownPrograms ??= new KnownPrograms(env)
    const folder = this.#nextFolder()
    const isOneOff = process.platform === 'win32' || program.syntax === 'powershell'
    const shell = isOneOff
      ? new OneOffShell({ program, folder, env })
      : await TerminalShell.start({ bash: program.path, folder, env })
    return { shell, confinement, fullPath }
  }

  layoutFor = (session: SandboxSession, kind: ShellKind) =>
    session.layout(kind !== 'sandboxed', this.granted, kind === 'search')

  #nextFolder = () => join(this.#options.folder, `shell-${++this.#count}`)

  async #startConfined(
    confinement: ShellKind,
    inherited: Environment,
    opened: number[],
  ): Promise<PooledShell> {
    const { root, sandbox, folder, outputDir } = this.#options
    this.#openingSession ??= sandbox.openSession(root, folder, [outputDir])
    const session = (this.session = await this.#openingSession)
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const layout = await this.layoutFor(session, confinement)
      const pooled = await this.#startIn(session, layout, confinement, inherited, opened).catch(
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

  async #startIn(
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
