import { once } from 'node:events'
import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import type { Mount } from '../layout.ts'
import { HostPorts, publishedPorts } from './host-ports.ts'
import { callersOf, hangUpsAt, listenersOf, loopbacksOf } from './listeners.ts'
import { readNetworkFile, socketsOf } from './listeners.ts'
import { NAME_SERVER, NAMED_PORTS, NameServer, RESOLV_CONF } from './names.ts'
import { splice, type Network, type Owner, type Traffic } from './network.ts'
import type { NetworkProxy } from './proxy.ts'
import { Relays, type NetworkPrograms } from './relays.ts'

export type { NetworkPrograms }

const PROXY_PORT = 28080
const JAVA_PROXY_PORT = 28081
const RESOLV_PATH = '/etc/resolv.conf'

/** One of the kernel's counters for a network, which /proc gives as a row of names over a row of numbers. */
function counterIn(snmp: string, protocol: string, name: string): number {
  const rows = snmp.split('\n').filter((row) => row.startsWith(`${protocol}:`))
  const [names = [], values = []] = rows.map((row) => row.split(' '))
  return Number(values[names.indexOf(name)] ?? 0)
}

/**
 * A network with nothing in it but a loopback, on which the app stands in for what lies outside.
 * It outlives each shell, so that a server which one command started is still there for the next.
 */
export class PrivateNetwork implements Network {
  readonly enter: string[]
  readonly proxyPort = PROXY_PORT
  readonly javaProxyPort = JAVA_PROXY_PORT
  readonly closedPorts = []
  readonly mounts: Mount[] = []
  readonly hostPorts: HostPorts
  readonly #pid: number
  readonly #relays: Relays
  readonly #names: NameServer
  readonly #proxy: NetworkProxy
  /** The host's end of each published port, by the port inside. */
  readonly #bridges = new Map<number, Promise<Server>>()

  static async open(programs: NetworkPrograms, proxy: NetworkProxy, folder: string) {
    const relays = new Relays(programs, folder)
    const pid = await relays.start(programs.bash)
    const network = new PrivateNetwork(programs.nsenter, pid, relays, proxy)
    const [toProxy, , toNames] = await Promise.all([
      relays.listen('127.0.0.1', PROXY_PORT, (socket) => proxy.accept(socket)),
      relays.listen('127.0.0.1', JAVA_PROXY_PORT, (socket) =>
        proxy.acceptWithoutLogin(socket, JAVA_PROXY_PORT),
      ),
      relays.listen(NAME_SERVER, 53, (socket) => {
        network.#names.serve(socket).catch(() => socket.destroy())
      }),
    ])
    if (!toProxy) {
      await relays.close()
      throw new Error('The sandbox could not start its proxy.')
    }
    if (toNames && existsSync(RESOLV_PATH)) {
      const source = join(folder, 'resolv.conf')
      writeFileSync(source, RESOLV_CONF)
      network.mounts.push({ path: realpathSync(RESOLV_PATH), access: 'read', source })
    }
    await network.hostPorts.update()
    return network
  }

  private constructor(nsenter: string, pid: number, relays: Relays, proxy: NetworkProxy) {
    this.enter = [nsenter, '--target', String(pid), '--user', '--net', '--preserve-credentials']
    this.#pid = pid
    this.#relays = relays
    this.#proxy = proxy
    const standIn = (host: string, address: string, port: number) =>
      relays.listen(address, port, (socket) => void proxy.carry(socket, host, port))
    this.hostPorts = new HostPorts((address, port) => standIn(address, address, port))
    this.#names = new NameServer((name, address) =>
      Promise.all(NAMED_PORTS.map((port) => standIn(name, address, port))),
    )
  }

  get isOpen(): boolean {
    return this.#relays.isRunning
  }

  async ownerOf(port: number): Promise<Owner> {
    if (port === PROXY_PORT || port === JAVA_PROXY_PORT) return 'nobody'
    if (this.hostPorts.ports.includes(port)) return 'host'
    const isTaken = async (pid: number) =>
      (await listenersOf(pid)).some(
        (listener) => listener.port === port && !listener.bound.startsWith('127.53.'),
      )
    if (await isTaken(this.#pid)) return 'sandbox'
    return !this.#bridges.has(port) && (await isTaken(process.pid)) ? 'host' : 'nobody'
  }

  async dial(port: number): Promise<Socket> {
    const listener = (await listenersOf(this.#pid)).find((candidate) => candidate.port === port)
    const address = listener && (loopbacksOf(listener).at(-1) ?? listener.bound)
    return this.#relays.dial(address ?? '127.0.0.1', port).on('error', () => {})
  }

  async callers(port: number): Promise<(pids: number[]) => boolean> {
    const inodes = new Set(await callersOf(this.#pid, port))
    return (pids) => pids.flatMap(socketsOf).some((inode) => inodes.has(inode))
  }

  watchTraffic(): Traffic {
    const since = performance.now()
    const before = this.#counters()
    return {
      failures: () => {
        const { noRoutes, refusals } = this.#counters()
        const names = this.#names.namesSince(since)
        return {
          hadNoRoute: noRoutes !== before.noRoutes,
          wasRefused: refusals !== before.refusals,
          names,
        }
      },
      hasUnsent: async () => {
        // The counters cost microseconds, and nearly always settle it.
        if (this.#counters().sending <= 0) return false
        const ports = [PROXY_PORT, JAVA_PROXY_PORT, ...NAMED_PORTS, ...this.hostPorts.ports]
        return (await hangUpsAt(this.#pid, new Set(ports))) > this.#hangUps()
      },
      mayHaveUnseen: () => this.#counters().unseen !== before.unseen,
    }
  }

  async publish(pids: number[]): Promise<string[]> {
    const listeners = this.isOpen ? await listenersOf(this.#pid) : []
    if (!this.isOpen) return []
    this.#closeBridges((port) => !listeners.some((listener) => listener.port === port))
    const sockets = new Set(pids.flatMap(socketsOf))
    const ports = new Set(
      listeners.filter(({ inode }) => sockets.has(inode)).map(({ port }) => port),
    )
    const bridges = [...ports].map((port) => {
      const bridge = this.#bridges.get(port) ?? this.#bridge(port)
      this.#bridges.set(port, bridge)
      return bridge
    })
    const addresses = (await Promise.all(bridges)).map((server) => server.address() as AddressInfo)
    return addresses.filter(Boolean).map(({ port }) => `http://localhost:${port}`)
  }

  async close(): Promise<void> {
    await this.#relays.close()
    this.#closeBridges(() => true)
  }

  /** How many connections are known to have been closed by their clients. */
  #hangUps(): number {
    const { draining } = this.#proxy
    return [...this.#relays.outgoing].filter((each) => each.readableEnded || draining.has(each))
      .length
  }

  #counters() {
    const snmp = readNetworkFile(this.#pid, 'snmp')
    return {
      noRoutes: counterIn(snmp, 'Ip', 'OutNoRoutes'),
      refusals: counterIn(snmp, 'Tcp', 'AttemptFails'),
      // The kernel counts a relay's socket until the far end has closed too.
      sending: counterIn(snmp, 'Tcp', 'CurrEstab') - this.#hangUps(),
      // These are on their way to the app, or went to the commands' own servers.
      unseen: counterIn(snmp, 'Tcp', 'PassiveOpens') - this.#relays.outgoingCount,
    }
  }

  /** Listens on the host, on the same port if it is free, so that the URL the server prints works. */
  async #bridge(port: number): Promise<Server> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      client.on('error', () => client.destroy())
      void this.dial(port).then((inside) => splice(client, inside))
    })
    const listen = (hostPort: number) => once(server.listen(hostPort, '127.0.0.1'), 'listening')
    const isTaken = (await listenersOf(process.pid)).some((listener) => listener.port === port)
    await listen(isTaken ? 0 : port).catch(() => listen(0))
    publishedPorts.add((server.address() as AddressInfo).port)
    return server
  }

  #closeBridges(shouldClose: (port: number) => boolean): void {
    for (const [port, bridge] of this.#bridges) {
      if (!shouldClose(port)) continue
      this.#bridges.delete(port)
      void bridge.then((server) => {
        publishedPorts.delete((server.address() as AddressInfo).port)
        server.close()
      })
    }
  }
}
