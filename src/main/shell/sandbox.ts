import { randomUUID } from 'node:crypto'
import { mkdirSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import type { SandboxStatus } from '../../shared/sandbox.ts'
import { orUndefined } from '../files/stat.ts'
import { CLOSE_INHERITED } from './bash-script.ts'
import { commandEnvironment, findShell, UNATTENDED, type Environment } from './environment.ts'
import { IdlePools, type IdleLimits } from './idle-pools.ts'
import { removeFolder } from './remove-folder.ts'
import type { Backend, Overlay } from './sandbox/backend.ts'
import { findBubblewrap } from './sandbox/bubblewrap.ts'
import { SandboxSession } from './sandbox/sandbox-session.ts'
import { findSeatbelt } from './sandbox/seatbelt.ts'
import { TamperGuard } from './sandbox/tamper-guard.ts'

interface SandboxOptions {
  dataDir: string
  /** The git working trees in an open folder, as of now. */
  repositoriesIn: (root: string) => Promise<string[]>
  idleLimits?: IdleLimits
}

export interface WrapOptions {
  argv: string[]
  root: string
  cwd: string
  access: 'write' | 'read-only' | { overlay: Overlay }
}

export interface Wrapped {
  argv: string[]
  env: Environment
  dispose(): Promise<void>
}

async function findBackend(): Promise<Backend> {
  if (process.platform === 'linux') return findBubblewrap(findShell().path)
  if (process.platform === 'darwin') return findSeatbelt(findShell().path)
  throw new UserError('shell:sandboxUnsupported')
}

/** The machine's way to confine commands. One serves the whole app. */
export class Sandbox {
  readonly idlePools: IdlePools
  readonly #dataDir: string
  readonly #repositoriesIn: SandboxOptions['repositoriesIn']
  #backend: Promise<Backend> | undefined

  constructor(options: SandboxOptions) {
    this.#repositoriesIn = options.repositoriesIn
    this.idlePools = new IdlePools(options.idleLimits)
    mkdirSync(options.dataDir, { recursive: true })
    this.#dataDir = realpathSync.native(options.dataDir)
  }

  /** Found out once, so that what a prompt said about confinement stays true. */
  async status(): Promise<SandboxStatus> {
    try {
      return { isAvailable: true, canPreview: (await this.#findBackend()).canOverlay }
    } catch (error) {
      return { isAvailable: false, advice: phraseOf(error) }
    }
  }

  /** Names a new folder for a shell's files. Those that a killed app left go at the next start. */
  scratchFolder(): string {
    return join(this.#dataDir, 'shell', `${process.pid}-${randomUUID().slice(0, 8)}`)
  }

  /** Throws where there is no sandbox. */
  async openSession(
    root: string,
    folder: string,
    readable: string[] = [],
  ): Promise<SandboxSession> {
    const backend = await this.#findBackend()
    return new SandboxSession({
      backend,
      root,
      dataDir: this.#dataDir,
      folder,
      readable,
      repositories: () => this.#repositoriesIn(root),
    })
  }

  /** A one-off confined process without network, for previews and MCP servers. */
  async wrap({ argv, root, cwd, access }: WrapOptions): Promise<Wrapped> {
    const folder = this.scratchFolder()
    const session = await this.openSession(root, folder)
    let guard: TamperGuard | undefined
    const dispose = async () => {
      guard?.dispose()
      await session.dispose()
      await removeFolder(folder)
    }
    try {
      const { backend } = session
      const overlay = typeof access === 'string' ? undefined : { ...access.overlay, path: root }
      if (overlay && !backend.canOverlay) throw new UserError('shell:noPreview')
      const layout = await session.layout(access !== 'write')
      guard = new TamperGuard(layout, folder)
      const launcher = [findShell().path, '--norc', '-c', `${CLOSE_INHERITED} exec "$@"`, 'bash']
      const confined = await backend.confine({ argv, mounts: layout.mounts, cwd, overlay })
      const env = session.environment({ ...(await commandEnvironment()), ...UNATTENDED })
      return { argv: [...launcher, ...confined], env, dispose }
    } catch (error) {
      await dispose()
      throw error
    }
  }

  #findBackend(): Promise<Backend> {
    if (!this.#backend) void this.#removeStaleFolders()
    return (this.#backend ??= findBackend())
  }

  async #removeStaleFolders(): Promise<void> {
    const parent = join(this.#dataDir, 'shell')
    for (const name of await readdir(parent).catch(() => [])) {
      const isInUse = orUndefined(() => process.kill(parseInt(name), 0))
      if (!isInUse) await removeFolder(join(parent, name))
    }
  }
}
