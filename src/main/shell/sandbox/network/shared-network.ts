import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import type { Shell } from '../../shell.ts'
import type { Network, Owner } from './network.ts'
import type { NetworkProxy } from './proxy.ts'

const LISTING = { env: { PATH: '/usr/sbin:/usr/bin' }, timeout: 10_000, maxBuffer: 2 ** 26 }
/** A page makes many connections at once, and each look starts three programs. */
const TRUSTED_MS = 500

const portOf = (server: Server): number => (server.address() as AddressInfo).port

/** lsof fails if it may not look at some process, so only the output counts. */
const outputOf = (program: string, words: string): Promise<string> =>
  new Promise((resolve) => execFile(program, words.split(' '), LISTING, (_, out) => resolve(out)))

/** The ports in what macOS prints for `netstat -an`. */
export function listeningPorts(table: string): number[] {
  const rows = table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s.*LISTEN/gm)
  return [...rows].map(([, port]) => Number(port))
}

/** Only the person's own processes, and slower than netstat. */
async function listeners(): Promise<{ pid: number; port: number }[]> {
  const processes = (await outputOf('lsof', '-nPw -iTCP -sTCP:LISTEN -Fpn')).split(/^p/m)
  return processes.flatMap((text) =>
    [...text.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => ({
      pid: parseInt(text),
      port: Number(port),
    })),
  )
}

/**
 * macOS cannot give commands a loopback of their own, and their tests and servers need one. A port
 * on which anything else listens is the person's, and is closed to each command that starts.
 */
export class SharedNetwork implements Network {
  readonly enter = []
  readonly mounts = []
  readonly isOpen = true
  closedPorts: number[] = []
  readonly #servers: [withLogin: Server, forJava: Server]
  readonly #shells = new Set<Shell>()
  #ownPorts: number[] = []
  #updating: Promise<void> = Promise.resolve()
  #updatedAt = 0

  static async open(proxy: NetworkProxy): Promise<SharedNetwork> {
    const network = new SharedNetwork(proxy)
    try {
      for (const server of network.#servers) await once(server.listen(0, '127.0.0.1'), 'listening')
      await network.update()
      return network
    } catch (error) {
      await network.close()
      throw error
    }
  }

  private constructor(proxy: NetworkProxy) {
    const options = { allowHalfOpen: true }
    this.#servers = [
      createServer(options, (socket) => proxy.accept(socket)),
      createServer(options, (socket) => proxy.acceptWithoutLogin(socket, socket.localPort ?? 0)),
    ]
  }

  get proxyPort(): number {
    return portOf(this.#servers[0])
  }

  get javaProxyPort(): number {
    return portOf(this.#servers[1])
  }

  adopt(shell: Shell): void {
    this.#shells.add(shell)
    void shell.ended.then(() => this.#shells.delete(shell))
  }

  update(): Promise<void> {
    this.#updatedAt = performance.now()
    const scan = () => this.#scan()
    return (this.#updating = this.#updating.then(scan, scan))
  }

  async ownerOf(port: number): Promise<Owner> {
    const isKnown = this.#ownPorts.includes(port) || this.closedPorts.includes(port)
    const isRecent = performance.now() - this.#updatedAt < TRUSTED_MS
    await (isKnown && isRecent ? this.#updating : this.update())
    if (this.#ownPorts.includes(port)) return 'sandbox'
    return this.closedPorts.includes(port) ? 'host' : 'nobody'
  }

  async dial(port: number): Promise<Socket> {
    return connect({ host: 'localhost', port, allowHalfOpen: true }).on('error', () => {})
  }

  async close(): Promise<void> {
    for (const server of this.#servers) server.close()
  }

  async #scan(): Promise<void> {
    const proxies = this.#servers.map(portOf)
    const table = listeningPorts(await outputOf('netstat', '-an -p tcp'))
    // From macOS 27 on, netstat may print an empty table. A true one has the proxy in it.
    const isTrue = table.includes(this.proxyPort)
    const isKnown = (port: number) => proxies.includes(port) || this.closedPorts.includes(port)
    const found = isTrue && table.every(isKnown) ? [] : await listeners()
    const ports = new Set([...table, ...found.map(({ port }) => port)])
    if (!ports.has(this.proxyPort)) {
      throw new Error('The sandbox could not start: neither netstat nor lsof lists the open ports.')
    }
    const shells = found.length > 0 ? [...this.#shells] : []
    const own = new Set(
      (await Promise.all(shells.map(async (shell) => shell.processes?.()))).flat(),
    )
    const isOwn = (port: number) => {
      const holders = found.filter((listener) => listener.port === port)
      return holders.length > 0 && holders.every(({ pid }) => own.has(pid))
    }
    const others = [...ports].filter((port) => !proxies.includes(port)).toSorted((a, b) => a - b)
    this.#ownPorts = others.filter(isOwn)
    this.closedPorts = others.filter((port) => !isOwn(port))
  }
}
