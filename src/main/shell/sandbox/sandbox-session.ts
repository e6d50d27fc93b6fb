import { mkdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { realOrSame, statsOf } from '../../files/stat.ts'
import { filterVariables, withoutCredentials, type Environment } from '../environment.ts'
import type { Network } from './network/network.ts'
import { NetworkProxy, type ProxyClient } from './network/proxy.ts'
import type { Backend } from './backend.ts'
import { cacheVariables, ensureCaches, writePublicNpmrc } from './caches.ts'
import { hostSockets } from './host-sockets.ts'
import { mountAt, planLayout, type Layout, type Mount } from './layout.ts'

export interface SandboxSessionOptions {
  backend: Backend
  root: string
  dataDir: string
  /** For the session's own files. The caller removes it. */
  folder: string
  /** Folders in the app's data that commands may read. */
  readable: string[]
  repositories: () => Promise<string[]>
}

/** Variables that point at the host's proxies, sockets and screens, which a sandbox cannot reach. */
const HOST_VARIABLE =
  /^((npm_config_)?(https?_|all_|no_?)?proxy|DISPLAY|WAYLAND_DISPLAY|DBUS_.*|XDG_RUNTIME_DIR|SSH_.*|TMUX.*)$/i

/** What the sandboxed processes of one conversation share: their folders and their network. */
export class SandboxSession {
  readonly backend: Backend
  network: Network | undefined
  readonly #options: SandboxSessionOptions
  readonly #caches: string
  readonly #proxy = new NetworkProxy(() => this.network)
  #opening: Promise<Network> | undefined
  #closing: Promise<void> = Promise.resolve()
  #planned: { key: string; layout: Layout } | undefined

  constructor(options: SandboxSessionOptions) {
    this.#options = options
    this.backend = options.backend
    this.#caches = ensureCaches(options.dataDir, options.root)
    for (const name of ['tmp', 'var-tmp']) {
      mkdirSync(this.#own(name), { recursive: true, mode: 0o700 })
    }
    writePublicNpmrc(this.#own('npmrc'))
  }

  /** Returns the same object until something that the layout depends on has changed. */
  async layout(isReadOnly: boolean): Promise<Layout> {
    const { root, dataDir } = this.#options
    const repositories = isReadOnly ? [] : await this.#options.repositories()
    const sockets = hostSockets([root, homedir()])
    const key = [isReadOnly, ...repositories, ...sockets].join('\0')
    if (this.#planned?.key !== key || !this.#planned.layout.isCurrent()) {
      const own = this.#ownMounts()
      const layout = planLayout({ root, isReadOnly, dataDir, own, repositories, sockets })
      this.#planned = { key, layout }
    }
    return this.#planned.layout
  }

  environment(inherited: Environment): Environment {
    const temporary = this.backend.hasNamespaces ? '/tmp' : this.#own('tmp')
    return {
      ...withoutCredentials(filterVariables(inherited, (name) => !HOST_VARIABLE.test(name))),
      ...cacheVariables(this.#caches, this.#options.root, inherited),
      TMPDIR: temporary,
      TMP: temporary,
      TEMP: temporary,
      ...(!this.backend.hasNamespaces && { npm_config_userconfig: this.#own('npmrc') }),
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

  /** Where on the host the file lies that commands see at this path. */
  hostPath(path: string): string {
    const mount = mountAt(this.#planned?.layout.mounts ?? [], path)
    return mount?.source ? join(mount.source, relative(mount.path, path)) : path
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
    await this.closeNetwork()
  }

  #own = (name: string) => join(this.#options.folder, name)

  #ownMounts(): Mount[] {
    const shared: Mount[] = [
      { path: this.#caches, access: 'write' },
      ...this.#options.readable.map((path): Mount => ({ path, access: 'read' })),
    ]
    if (!this.backend.hasNamespaces) {
      const npmrc: Mount = { path: this.#own('npmrc'), access: 'read' }
      return [...shared, npmrc, { path: this.#own('tmp'), access: 'write' }]
    }
    const replacements: Mount[] = [
      { path: '/tmp', access: 'write', source: this.#own('tmp') },
      { path: '/var/tmp', access: 'write', source: this.#own('var-tmp') },
      { path: join(homedir(), '.npmrc'), access: 'read', source: this.#own('npmrc') },
    ]
    return replacements
      .map((mount) => ({ ...mount, path: realOrSame(mount.path) }))
      .filter(({ path }) => statsOf(path)?.isSymbolicLink() === false)
      .concat(shared)
  }
}
