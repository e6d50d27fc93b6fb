import { mkdirSync, mkdtempSync } from 'node:fs'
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

export interface EnclosureOptions {
  backend: Backend
  root: string
  dataDir: string
  /** For its own files. Whoever made it removes it. */
  folder: string
  /** Folders in the app's data that commands may read. */
  readable: string[]
  repositories: { list(): Promise<string[]>; release(): void }
}

/** They point at the host's proxies, sockets and screens, none of which is there. */
const HOST_VARIABLE =
  /^((npm_config_)?(https?_|all_|no_?)?proxy|DISPLAY|WAYLAND_DISPLAY|DBUS_.*|XDG_RUNTIME_DIR|SSH_.*|TMUX.*)$/i

/** What the sandboxed processes of one conversation share: their folders and their network. */
export class SandboxSession {
  readonly backend: Backend
  network: Network | undefined
  readonly #options: EnclosureOptions
  readonly #caches: string
  readonly #proxy = new NetworkProxy(() => this.network)
  #opening: Promise<Network> | undefined
  #planned: { key: string; layout: Layout } | undefined

  constructor(options: EnclosureOptions) {
    this.#options = options
    this.backend = options.backend
    this.#caches = ensureCaches(options.dataDir, options.root)
    for (const name of ['tmp', 'var-tmp']) {
      mkdirSync(this.#own(name), { recursive: true, mode: 0o700 })
    }
    writePublicNpmrc(this.#own('npmrc'))
  }

  /** The same object for as long as it is right. */
  async layout(isReadOnly: boolean): Promise<Layout> {
    const { root, dataDir } = this.#options
    const repositories = isReadOnly ? [] : await this.#options.repositories.list()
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

  /** Gives one shell its way to the proxy. */
  async connect(client: () => ProxyClient | undefined) {
    if (this.network?.isOpen === false) {
      await this.network.close()
      this.network = this.#opening = undefined
    }
    this.#opening ??= this.backend.openNetwork(this.#proxy.server, mkdtempSync(this.#own('net-')))
    try {
      const network = (this.network = await this.#opening)
      return { network, ...this.#proxy.admit(network.proxyPort, client) }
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

  async dispose(): Promise<void> {
    this.#options.repositories.release()
    await (await this.#opening?.catch(() => undefined))?.close()
    this.#proxy.server.closeAllConnections()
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
    const standIns: Mount[] = [
      { path: '/tmp', access: 'write', source: this.#own('tmp') },
      { path: '/var/tmp', access: 'write', source: this.#own('var-tmp') },
      { path: join(homedir(), '.npmrc'), access: 'read', source: this.#own('npmrc') },
    ]
    return standIns
      .map((mount) => ({ ...mount, path: realOrSame(mount.path) }))
      .filter(({ path }) => statsOf(path)?.isSymbolicLink() === false)
      .concat(shared)
  }
}
