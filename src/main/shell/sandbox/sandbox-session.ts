import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { StatCache } from '../../files/stat-cache.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import type { Inventory } from '../../folder/inventory.ts'
import { filterVariables, withoutCredentials } from '../environment.ts'
import type { Environment } from '../environment.ts'
import type { Network } from './network/network.ts'
import { NetworkProxy, type ProxyClient } from './network/proxy.ts'
import type { Backend } from './backend.ts'
import { cachesRoot, cacheVariables, ensureCaches, fillCopies, knownCaches } from './caches.ts'
import { allLocked, type Denied } from './denied.ts'
import { gitFoldersAt } from './git-paths.ts'
import { hostSockets } from './host-sockets.ts'
import { Launch, type LaunchOptions } from './launch.ts'
import { LayerSweeper } from './layer-sweeper.ts'
import { planLayout, type Layout, type Mount } from './layout.ts'
import { temporaryVariables, withPairedCache } from './macos/own-folders.ts'
import { identified, isWorktree, outsideNewTrees, powerPathsAt } from './new-power-paths.ts'
import { pnpmSettingsPath, pnpmStore, publicNpmrc } from './package-settings.ts'
import { pnpmVariables } from './pnpm-script.ts'
import { installScripts } from './program-scripts.ts'

export interface SandboxSessionOptions {
  backend: Backend
  root: string
  dataDir: string
  /** For the session's own files. The caller removes it. */
  folder: string
  /** Folders in the app's data that commands may read. */
  readable: string[]
  /** What commands see as their temporary folder. */
  temporary: string
  /** What must be readable although it lies in the host's /tmp. */
  revealed?: string[]
  /** The person's variables. */
  inherited: Environment
  inventoryOf: (folder: string) => Inventory
  denied: (isSearch: boolean) => Promise<Denied>
}

/** Variables that point at the host's proxies, sockets and screens, which a sandbox cannot reach. */
const HOST_VARIABLE =
  /^((npm_config_)?(https?_|all_|no_?)?proxy|DISPLAY|WAYLAND_DISPLAY|DBUS_.*|XDG_RUNTIME_DIR|SSH_.*|TMUX.*)$/i

const gitFoldersOf = (worktrees: string[], disk = new StatCache()) =>
  worktrees.flatMap((worktree) => gitFoldersAt(worktree, disk))

/** Seatbelt's `localhost` does not match the way in which Java spells it with IPv6 on. */
const PLAIN_LOOPBACK = '-Djava.net.preferIPv4Stack=true'

const BY_SIZE_AND_AGE = "'core.checkStat=minimal' 'core.trustctime=false'"

/** What the sandboxed processes of one conversation share: their folders and their network. */
export class SandboxSession {
  readonly root: string
  readonly backend: Backend
  network: Network | undefined
  readonly #options: SandboxSessionOptions
  readonly #caches: string
  readonly #programs: string
  readonly #scripts: string[]
  readonly #sweeper = new LayerSweeper()
  readonly #sought = new WeakMap<
    Layout,
    Pick<LaunchOptions, 'gitFolders' | 'trees' | 'powerPaths' | 'lockedPaths'>
  >()
  #filling: Promise<void> | undefined
  readonly #proxy = new NetworkProxy(() => this.network)
  #opening: Promise<Network> | undefined
  #closing: Promise<void> = Promise.resolve()
  #planned: { key: string; layout: Layout } | undefined
  /** By the kind of command. Commands that only read come between the others, and keep their own shell. */
  readonly #plans = new Map<string, { key: string; layout: Layout }>()

  constructor(options: SandboxSessionOptions) {
    this.#options = options
    this.root = options.root
    this.backend = options.backend
    this.#caches = ensureCaches(options.dataDir, options.root)
    this.#programs = join(cachesRoot(options.dataDir), 'bin')
    for (const path of [...withPairedCache(options.temporary), this.#own('var-tmp')]) {
      mkdirSync(path, { recursive: true, mode: 0o700 })
    }
    this.#scripts = installScripts(this.#programs, this.backend, options.inherited)
  }

  /** The layout of the latest command. */
  get lastLayout(): Layout | undefined {
    return this.#planned?.layout
  }

  /** Closing the network now would cut what a command has sent. */
  get isSending(): boolean {
    return this.#proxy.draining.size > 0
  }

  /** Returns the same object until something that the layout depends on has changed. */
  async layout(isReadOnly: boolean, granted: string[] = [], isSearch = false): Promise<Layout> {
    const { root, dataDir, inherited, inventoryOf, revealed = [] } = this.#options
    const { hasNamespaces, canOverlay } = this.backend
    const findCaches = () => knownCaches(this.#caches, root, inherited)
    if (!canOverlay) await (this.#filling ??= fillCopies(findCaches()))
    const folders = [root, ...granted]
    const inventories = () => (isReadOnly ? [] : folders.map(inventoryOf))
    const findRepositories = async () =>
      (await Promise.all(inventories().map((each) => each.repositories()))).flat()
    const findPower = async () =>
      powerPathsAt((await Promise.all(inventories().map((each) => each.powerFolders()))).flat())
    // Each of these waits for the watcher, and together they wait only once.
    const [repositories, power, denied] = await Promise.all([
      findRepositories(),
      findPower(),
      this.#options.denied(isSearch),
    ])
    const sockets = hostSockets([...folders, homedir(), ...revealed])
    const hasSharedFiles = inventories().some((each) => each.hasSharedFiles)
    const key = JSON.stringify([
      denied,
      isReadOnly,
      granted,
      repositories,
      power,
      sockets,
      hasSharedFiles,
    ])
    const kind = `${isReadOnly} ${isSearch}`
    this.#planned = this.#plans.get(kind)
    if (this.#planned?.key !== key || !this.#planned.layout.isCurrent()) {
      const store = this.#caches
      const layers = { store, canOverlay, environment: inherited, caches: findCaches() }
      const layout = planLayout({
        root,
        granted,
        isReadOnly,
        dataDir,
        revealed,
        repositories,
        sockets,
        denied,
        hasSharedFiles,
        power: power.map(([path]) => path),
        own: this.#ownMounts(),
        standIns: this.#writeStandIns(),
        layers: hasNamespaces ? layers : undefined,
        canLink: this.backend.canLink,
      })
      const find = async () => gitFoldersOf(await findRepositories())
      const trees = [...folders, ...repositories.filter(isWorktree)]
      const findInOldTrees = async () => {
        const [paths, found] = await Promise.all([findPower(), findRepositories()])
        return outsideNewTrees(paths, trees, found)
      }
      const findLocked = async () => {
        const locked = allLocked(isReadOnly ? denied : await this.#options.denied(false))
        if (locked.length === 0) return []
        return outsideNewTrees(identified(locked), trees, await findRepositories())
      }
      this.#sought.set(layout, {
        gitFolders: { known: gitFoldersOf(repositories), find },
        trees: { known: [...trees, layout.outerTree ?? []].flat(), find: findRepositories },
        powerPaths: { known: power, find: findInOldTrees },
        lockedPaths: { known: identified(allLocked(denied)), find: findLocked },
      })
      this.#plans.set(kind, (this.#planned = { key, layout }))
    }
    return this.#planned.layout
  }

  /** Readies one sandbox's files in `scratch`. What it takes back is moved to `quarantine`. */
  launch(layout: Layout, scratch: string, quarantine: string): Launch {
    const sought = this.#sought.get(layout)!
    return new Launch(layout, { backend: this.backend, scratch, quarantine, ...sought })
  }

  /** Brings a shell's view of the person's caches up to date. False if it needs a new sandbox. */
  async refresh(launch: Launch): Promise<boolean> {
    const { refresh, canOverlay } = this.backend
    if (launch.isSpent) return false
    if (!canOverlay) return true
    this.#sweeper.sweep(launch.mounts)
    if (!refresh) return !launch.hasRun
    return refresh(launch.scratch).then(
      () => true,
      () => false,
    )
  }

  environment(inherited: Environment): Environment {
    const { root } = this.#options
    const { hasNamespaces } = this.backend
    return {
      // Of a cache that is another mount, uv can make no hard links, and it warns unless told.
      UV_LINK_MODE: 'copy',
      ...withoutCredentials(filterVariables(inherited, (name) => !HOST_VARIABLE.test(name))),
      ...(hasNamespaces
        ? {
            pnpm_config_store_dir: pnpmStore(root, inherited),
            TMPDIR: '/tmp',
            TMP: '/tmp',
            TEMP: '/tmp',
          }
        : {
            ...cacheVariables(this.#caches, inherited),
            ...pnpmVariables(this.#caches, root, inherited),
            ...temporaryVariables(this.#options.temporary),
            JAVA_TOOL_OPTIONS: `${inherited.JAVA_TOOL_OPTIONS ?? ''} ${PLAIN_LOOPBACK}`.trim(),
            npm_config_userconfig: this.#own('npmrc'),
          }),
      PATH: [...this.#scripts, inherited.PATH].join(delimiter),
      // The blank that hides a denied file matches it in size and age only.
      ...(this.lastLayout?.hasDenied && {
        GIT_CONFIG_PARAMETERS: `${inherited.GIT_CONFIG_PARAMETERS ?? ''} ${BY_SIZE_AND_AGE}`.trim(),
      }),
    }
  }

  /** Opens the network if it is closed, and gives one shell its login to the proxy. */
  async connect(client: () => ProxyClient | undefined) {
    if (this.network?.isOpen === false) void this.closeNetwork()
    this.#opening ??= this.#closing.then(() => {
      rmSync(this.#own('network'), { recursive: true, force: true })
      return this.backend.openNetwork(this.#proxy, this.#own('network'))
    })
    try {
      const network = (this.network = await this.#opening)
      return { network, ...this.#proxy.admit(network, client) }
    } catch (error) {
      this.#opening = undefined
      throw error
    }
  }

  /** Ends the network's processes. The temporary folders stay, and `connect` opens it again. */
  closeNetwork(): Promise<void> {
    const opening = this.#opening
    this.network = this.#opening = undefined
    return (this.#closing = this.#closing.then(async () => {
      await (await opening?.catch(() => undefined))?.close()
    }))
  }

  async dispose(): Promise<void> {
    this.#sweeper.dispose()
    await this.closeNetwork()
  }

  #own = (name: string) => join(this.#options.folder, name)

  #ownMounts(): Mount[] {
    const { temporary, readable } = this.#options
    const shared = [...readable, this.#programs].map((path): Mount => ({ path, access: 'read' }))
    if (!this.backend.hasNamespaces) {
      const writable = [this.#caches, ...withPairedCache(temporary)].map((path): Mount => ({
        path,
        access: 'write',
      }))
      return [...shared, ...writable, { path: this.#own('npmrc'), access: 'read' }]
    }
    const replacements: Mount[] = [
      { path: '/tmp', access: 'write', source: temporary },
      { path: '/var/tmp', access: 'write', source: this.#own('var-tmp') },
    ]
    return replacements
      .map((mount) => ({ ...mount, path: realOrSame(mount.path) }))
      .filter(({ path }) => statsOf(path)?.isSymbolicLink() === false)
      .concat(shared)
  }

  #writeStandIns(): Mount[] {
    const { root, inherited } = this.#options
    const standIn = (name: string, path: string, more = ''): Mount => {
      writeFileSync(this.#own(name), publicNpmrc(path) + more)
      return { path, access: 'read', source: this.#own(name) }
    }
    const npmrc = standIn('npmrc', join(realOrSame(homedir()), '.npmrc'))
    if (!this.backend.hasNamespaces) return []
    const store = `\nstore-dir=${pnpmStore(root, inherited)}\n`
    const pnpmrc = standIn('pnpmrc', pnpmSettingsPath(inherited), store)
    return existsSync(npmrc.path) ? [npmrc, pnpmrc] : [pnpmrc]
  }
}
