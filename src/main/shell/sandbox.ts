import { randomUUID } from 'node:crypto'
import { mkdirSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { phraseOf, UserError } from '../../shared/phrase.ts'
import type { Guard, SandboxStatus } from '../../shared/sandbox.ts'
import { orUndefined } from '../files/stat.ts'
import { CLOSE_INHERITED } from './bash-script.ts'
import { commandEnvironment, findShell, UNATTENDED, type Environment } from './environment.ts'
import { IdlePools, type IdleLimits } from './idle-pools.ts'
import { removeFolder } from './remove-folder.ts'
import type { Backend, Overlay } from './sandbox/backend.ts'
import { bareBubblewrap, findBubblewrap } from './sandbox/bubblewrap.ts'
import { probeGuards } from './sandbox/guard-trial.ts'
import { LeakRecord } from './sandbox/leak-record.ts'
import type { Launch } from './sandbox/launch.ts'
import { macTemporaryFolder, withPairedCache } from './sandbox/macos/own-folders.ts'
import type { Denied } from './sandbox/denied.ts'
import { SandboxSession, type SandboxSessionOptions } from './sandbox/sandbox-session.ts'
import { bareSeatbelt, findSeatbelt } from './sandbox/seatbelt.ts'

interface SandboxOptions {
  dataDir: string
  /** What is known of an open folder. */
  inventoryOf: SandboxSessionOptions['inventoryOf']
  /** What the person's rules keep from a command, as of now. A search is kept from more. */
  deniedIn?: (root: string, isSearch: boolean) => Promise<Denied | undefined>
  idleLimits?: IdleLimits
  /** Hears when the sandbox comes or goes, before anything is decided by that. */
  onChange?: (status: SandboxStatus) => void
}

export interface WrapOptions {
  argv: string[]
  root: string
  cwd: string
  access: 'write' | 'read-only' | { overlay: Overlay }
  /** A conversation's temporary folder. The process sees its files, and cannot change them. */
  temporary?: string
}

export interface Wrapped {
  argv: string[]
  env: Environment
  dispose(): Promise<void>
}

async function findBackend(scratch: string): Promise<Backend> {
  if (process.platform === 'linux') return findBubblewrap(findShell().path, scratch)
  if (process.platform === 'darwin') return findSeatbelt(findShell().path)
  throw new UserError('shell:sandboxUnsupported')
}

/** A probe that cannot run has found nothing. A command that cannot be confined fails by itself. */
async function findLeaks(scratch: string): Promise<Guard[]> {
  if (process.platform === 'win32') return []
  const confine = process.platform === 'darwin' ? bareSeatbelt : bareBubblewrap
  return probeGuards(confine, findShell().path, scratch).catch(() => [])
}

const isMac = process.platform === 'darwin'

/** The temporary folder of the shell whose files lie in `scratch`. */
export const temporaryFolderOf = (scratch: string): string =>
  isMac ? macTemporaryFolder(basename(scratch).slice(-8)) : join(scratch, 'tmp')

export async function removeScratch(scratch: string): Promise<void> {
  await removeFolder(scratch)
  if (isMac) await Promise.all(withPairedCache(temporaryFolderOf(scratch)).map(removeFolder))
}

/** A program that the person configured may lie in their /tmp, with its libraries around it. */
const temporaryTreesOf = (argv: string[]): string[] =>
  argv.flatMap((word) => /^(?:\/var)?\/tmp\/(?!\.)[^/]+/.exec(word)?.[0] ?? [])

/** The machine's way to confine commands. One serves the whole app. */
export class Sandbox {
  readonly idlePools: IdlePools
  readonly leaks: LeakRecord
  readonly #dataDir: string
  readonly #onChange: SandboxOptions['onChange']
  readonly #inventoryOf: SandboxOptions['inventoryOf']
  readonly #deniedIn: SandboxOptions['deniedIn']
  #backend: Promise<Backend> | undefined
  #wasAvailable: boolean | undefined

  constructor(options: SandboxOptions) {
    this.#inventoryOf = options.inventoryOf
    this.#deniedIn = options.deniedIn
    this.idlePools = new IdlePools(options.idleLimits)
    mkdirSync(options.dataDir, { recursive: true })
    this.#dataDir = realpathSync.native(options.dataDir)
    this.leaks = new LeakRecord(this.#dataDir)
    this.#onChange = options.onChange
  }

  /** Found out once. Only a check of the guards changes it, here or in another process. */
  async status(): Promise<SandboxStatus> {
    const status = await this.#findBackend().then(
      ({ canOverlay }): SandboxStatus => ({ isAvailable: true, canPreview: canOverlay }),
      (error): SandboxStatus => ({ isAvailable: false, advice: phraseOf(error) }),
    )
    const hasChanged = this.#wasAvailable === !status.isAvailable
    this.#wasAvailable = status.isAvailable
    if (hasChanged) this.#onChange?.(status)
    return status
  }

  /** With guards that failed, there is no sandbox until a check passes with none. */
  async noteCheck(failed: Guard[]): Promise<void> {
    await this.#backend?.catch(() => (this.#backend = undefined))
    if (failed.length > 0) this.leaks.add(failed)
    else this.leaks.clear()
    if (this.#wasAvailable !== undefined) await this.status()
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
    more: { temporary?: string; revealed?: string[] } = {},
  ): Promise<SandboxSession> {
    const backend = await this.#findBackend()
    return new SandboxSession({
      backend,
      root,
      dataDir: this.#dataDir,
      folder,
      readable,
      temporary: more.temporary ?? temporaryFolderOf(folder),
      revealed: more.revealed,
      denied: async (isSearch) => {
        // This is asked before every command, and one that was approved as confined must be.
        this.leaks.throwIfAny()
        return (await this.#deniedIn?.(root, isSearch)) ?? { mounts: [] }
      },
      inherited: await commandEnvironment(),
      inventoryOf: this.#inventoryOf,
    })
  }

  /** A one-off confined process without network, for previews and MCP servers. */
  async wrap({ argv, root, cwd, access, temporary }: WrapOptions): Promise<Wrapped> {
    const folder = this.scratchFolder()
    const revealed = temporaryTreesOf(argv)
    const session = await this.openSession(root, folder, [], { temporary, revealed })
    let launch: Launch | undefined
    const dispose = async () => {
      if (access === 'write') await launch?.settle(true)
      await Promise.all([launch?.dispose(), session.dispose()])
      await removeScratch(folder)
    }
    try {
      const { backend } = session
      const overlay = typeof access === 'string' ? undefined : { ...access.overlay, path: root }
      if (overlay && !backend.canOverlay) throw new UserError('shell:noPreview')
      const layout = await session.layout(access !== 'write')
      const { scratch } = (launch = session.launch(layout, join(folder, 'mounts'), folder))
      const layer = join(folder, 'tmp-layer')
      mkdirSync(layer)
      const mounts = launch.mounts.map((mount) =>
        temporary && mount.source === temporary ? { ...mount, layer } : mount,
      )
      const launcher = [findShell().path, '--norc', '-c', `${CLOSE_INHERITED} exec "$@"`, 'bash']
      const confined = await backend.confine({ argv, mounts, cwd, overlay, scratch })
      const env = session.environment({ ...(await commandEnvironment()), ...UNATTENDED })
      return { argv: [...launcher, ...confined], env: { ...env, ...launch.variables }, dispose }
    } catch (error) {
      await dispose()
      throw error
    }
  }

  async #findBackend(): Promise<Backend> {
    if (!this.#backend) void this.#removeStaleFolders()
    const backend = await (this.#backend ??= this.#probe())
    this.leaks.throwIfAny()
    return backend
  }

  async #probe(): Promise<Backend> {
    // Side by side, so that the first command does not wait for one more sandbox.
    const leaks = findLeaks(this.scratchFolder())
    return findBackend(this.scratchFolder()).finally(async () => this.leaks.add(await leaks))
  }

  async #removeStaleFolders(): Promise<void> {
    const parent = join(this.#dataDir, 'shell')
    for (const name of await readdir(parent).catch(() => [])) {
      const isInUse = orUndefined(() => process.kill(parseInt(name), 0))
      if (!isInUse) await removeScratch(join(parent, name))
    }
  }
}
