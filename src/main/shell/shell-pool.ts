import { mkdirSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { Confinement } from '../../shared/effects.ts'
import { unlessAborted } from '../files/abort.ts'
import { orUndefined } from '../files/stat.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { commandEnvironment, pathFolders, UNATTENDED } from './environment.ts'
import type { Environment, ShellProgram } from './environment.ts'
import { KnownPrograms } from './known-programs.ts'
import type { ProxyClient } from './sandbox/network/proxy.ts'
import { OneOffShell } from './one-off-shell.ts'
import type { Sandbox } from './sandbox.ts'
import type { SandboxSession } from './sandbox/sandbox-session.ts'
import { mountAt, type Layout, type Mount } from './sandbox/layout.ts'
import { TamperGuard } from './sandbox/tamper-guard.ts'
import type { Shell, Variables } from './shell.ts'
import { TerminalShell } from './terminal-shell.ts'

/** A shell that one command has to itself. */
export interface Lease {
  shell: Shell
  confinement: Confinement
  /** Gives the person's whole PATH back. The shell's own lacks the folders that commands can write. */
  fullPath: Variables
  sandboxed?: { enclosure: SandboxSession; layout: Layout; guard: TamperGuard }
  client?: ProxyClient
}

interface PoolOptions {
  root: string
  sandbox: Sandbox
  program: ShellProgram
  folder: string
  outputDir: string
}

const MAX_ATTEMPTS = 3

const isConfined = (confinement: Confinement) =>
  confinement === 'sandboxed' || confinement === 'read-only'

/** Keeps a warm shell for each confinement, and replaces one that is no longer right. */
export class ShellPool {
  enclosure: SandboxSession | undefined
  /** From before the first command that could write outside the project. */
  knownPrograms: KnownPrograms | undefined
  readonly #options: PoolOptions
  readonly #idle = new Map<Confinement, Promise<Lease>>()
  readonly #starting = new Set<Promise<unknown>>()
  readonly #shells = new Set<Shell>()
  #enclosing: Promise<SandboxSession> | undefined
  #count = 0
  #isDisposed = false

  constructor(options: PoolOptions) {
    this.#options = options
  }

  warm(confinement: Confinement): void {
    if (this.#idle.has(confinement) || this.#isDisposed) return
    const starting = this.#start(confinement)
    this.#idle.set(confinement, starting)
    // The command that needs this shell tries again, and reports why it fails.
    starting.catch(() => {})
  }

  /** Null if the signal came first, as it may while a huge folder is searched for repositories. */
  async take(confinement: Confinement, signal: AbortSignal): Promise<Lease | null> {
    if (signal.aborted) return null
    const taking = this.#take(confinement)
    await unlessAborted(taking, signal).catch(() => {})
    if (!signal.aborted) return taking
    taking.then((late) => this.giveBack(late)).catch(() => {})
    return null
  }

  async #take(confinement: Confinement): Promise<Lease> {
    const idle = this.#idle.get(confinement)
    this.#idle.delete(confinement)
    const lease = await idle?.catch(() => undefined)
    if (lease && (await this.#isRight(lease))) return lease
    void lease?.shell.end()
    return this.#start(confinement)
  }

  async giveBack(lease: Lease): Promise<void> {
    const { shell, confinement } = lease
    lease.client = undefined
    if (!shell.isReusable || this.#idle.has(confinement)) await shell.end()
    else this.#idle.set(confinement, Promise.resolve(lease))
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    await Promise.allSettled(this.#starting)
    await Promise.all([...this.#shells].map((shell) => shell.end()))
    await this.enclosure?.dispose()
  }

  async #isRight({ shell, confinement, sandboxed }: Lease): Promise<boolean> {
    if (!sandboxed) return shell.isReusable
    const { enclosure, layout } = sandboxed
    const current = await enclosure.layout(confinement === 'read-only')
    return shell.isReusable && current === layout && enclosure.network?.isOpen === true
  }

  async #start(confinement: Confinement): Promise<Lease> {
    if (this.#isDisposed) throw new Error('The conversation has been closed.')
    const starting = this.#launch(confinement).then((lease) => {
      this.#shells.add(lease.shell)
      void lease.shell.ended.then(() => this.#shells.delete(lease.shell))
      return lease
    })
    this.#starting.add(starting)
    return starting.finally(() => this.#starting.delete(starting))
  }

  async #launch(confinement: Confinement): Promise<Lease> {
    const { program, outputDir } = this.#options
    mkdirSync(outputDir, { recursive: true, mode: 0o700 })
    const inherited = { ...(await commandEnvironment()), ...UNATTENDED }
    if (isConfined(confinement)) return this.#launchConfined(confinement, inherited)

    const { env, fullPath } = this.#splitPath(inherited, [])
    this.knownPrograms ??= new KnownPrograms(env)
    const folder = this.#nextFolder()
    const isOneOff = process.platform === 'win32' || program.syntax === 'powershell'
    const shell = isOneOff
      ? new OneOffShell({ program, folder, env })
      : await TerminalShell.start({ bash: program.path, folder, env })
    return { shell, confinement, fullPath }
  }

  #nextFolder = () => join(this.#options.folder, `shell-${++this.#count}`)

  async #launchConfined(confinement: Confinement, inherited: Environment): Promise<Lease> {
    const { root, sandbox, folder, outputDir } = this.#options
    this.#enclosing ??= sandbox.enclose(root, folder, [outputDir])
    const enclosure = (this.enclosure = await this.#enclosing)
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const layout = await enclosure.layout(confinement === 'read-only')
      const lease = await this.#launchIn(enclosure, layout, confinement, inherited)
      if (enclosure.backend.isInForce(layout, lease.shell.pids())) return lease
      await lease.shell.end()
    }
    throw new Error(
      'The sandbox could not start: something keeps moving the files that it protects.',
    )
  }

  async #launchIn(
    enclosure: SandboxSession,
    layout: Layout,
    confinement: Confinement,
    inherited: Environment,
  ) {
    const { program, outputDir } = this.#options
    const folder = this.#nextFolder()
    let lease: Lease | undefined
    const { network, ...proxy } = await enclosure.connect(() => lease?.client)
    const mounts: Mount[] = [
      ...layout.mounts,
      { path: folder, access: 'read' },
      { path: join(folder, 'state'), access: 'write' },
    ]
    const { env, fullPath } = this.#splitPath(enclosure.environment(inherited), layout.mounts)
    const isInit = enclosure.backend.hasNamespaces
    const shell = await TerminalShell.start({
      bash: program.path,
      folder,
      env: { ...env, ...proxy.env },
      isInit,
      confine: (argv) => enclosure.backend.confine({ argv, mounts, network, isInit }),
    })
    const guard = new TamperGuard(layout, outputDir)
    void shell.ended.then(() => {
      proxy.dismiss()
      guard.dispose()
    })
    return (lease = { shell, confinement, fullPath, sandboxed: { enclosure, layout, guard } })
  }

  /** A program planted in a writable folder must not stand in for one that was approved by name. */
  #splitPath(env: Environment, mounts: Mount[]): { env: Environment; fullPath: Variables } {
    const { root } = this.#options
    const isSafe = (path: string) => {
      const access = mountAt(mounts, path)?.access
      if (access === 'write' || access === 'pinned') return false
      // The sandbox keeps the programs in the home folder read-only, even if that is the folder.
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
