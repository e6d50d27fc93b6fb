import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs'
import type { Server as HttpServer } from 'node:http'
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { CLOSE_INHERITED, quoteForBash } from '../../bash-script.ts'
import { listenersOf, socketsOf } from './listeners.ts'
import { splice, type Network } from './network.ts'

export type NetworkPrograms = Record<'bash' | 'bwrap' | 'socat' | 'nsenter', string>

const PROXY_PORT = 28080
const START_TIMEOUT_MS = 20_000
/** How long socat keeps one direction open after the other has ended. Its default is half a second. */
const HALF_CLOSE = '-t600'

/** Runs in a new network namespace: one relay out to the proxy, and one in to any port. */
function startRelays({ bwrap, bash, socat }: NetworkPrograms, folder: string): ChildProcess {
  const relay = `${quoteForBash(socat)} ${HALF_CLOSE}`
  writeFileSync(
    join(folder, 'dial'),
    `read -r target; exec ${relay} FD:0,shut-down "TCP:$target,nodelay"`,
  )
  const script = `${CLOSE_INHERITED}
    ${relay} -d -d UNIX-LISTEN:in.sock,fork,backlog=512 'EXEC:${bash} dial,nofork' &
    ${relay} -d -d TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,nodelay,backlog=512 UNIX-CONNECT:out.sock`
  const isolation = ['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent']
  const view = ['--dev-bind', '/', '/', '--proc', '/proc', '--chdir', folder]
  return spawn(
    bwrap,
    [...isolation, ...view, '--info-fd', '3', '--', bash, '--norc', '-c', script],
    {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      env: {},
    },
  )
}

function whenListening(relays: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let log = ''
    const timer = setTimeout(() => relays.kill('SIGKILL'), START_TIMEOUT_MS).unref()
    const read = (bytes: Buffer) => {
      log += bytes.toString()
      if (log.split('listening on').length <= 2) return
      clearTimeout(timer)
      relays.stderr?.off('data', read).resume()
      resolve()
    }
    relays.stderr?.on('data', read)
    relays.on('error', reject)
    relays.on('close', () => reject(new Error(`The sandbox could not start. ${log.trim()}`)))
  })
}

/**
 * A network with nothing in it but a loopback. It outlives each shell, so that a server which one
 * command started is still there for the next.
 */
export class PrivateNetwork implements Network {
  readonly enter: string[]
  readonly proxyPort = PROXY_PORT
  readonly closedPorts = []
  isOpen = true
  readonly #pid: number
  readonly #inbound: string
  readonly #close: () => Promise<void>
  /** The host's end of each published port, by the port inside. */
  readonly #bridges = new Map<number, Promise<Server>>()

  static async open(programs: NetworkPrograms, proxy: HttpServer, folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    // A socket's path may be only 107 bytes long, so the folder is named by its descriptor.
    const descriptor = openSync(folder, 'r')
    const shortPath = `/proc/self/fd/${descriptor}`
    await once(proxy.listen(`${shortPath}/out.sock`), 'listening')
    const relays = startRelays(programs, folder)
    const closed = new Promise((resolve) => relays.on('close', resolve)).then(() => {
      proxy.close()
      closeSync(descriptor)
    })
    await whenListening(relays)
    const info = (await json(relays.stdio[3] as Readable)) as { 'child-pid': number }
    const network = new PrivateNetwork(programs.nsenter, info['child-pid'], shortPath, async () => {
      relays.kill('SIGKILL')
      await closed
    })
    relays.on('exit', () => (network.isOpen = false))
    return network
  }

  private constructor(nsenter: string, pid: number, folder: string, close: () => Promise<void>) {
    this.enter = [nsenter, '--target', String(pid), '--user', '--net', '--preserve-credentials']
    this.#pid = pid
    this.#inbound = `${folder}/in.sock`
    this.#close = close
  }

  ownerOf(port: number): 'sandbox' | 'host' | 'nobody' {
    const isTaken = (pid: number) => listenersOf(pid).some((listener) => listener.port === port)
    if (port === PROXY_PORT) return 'nobody'
    if (isTaken(this.#pid)) return 'sandbox'
    return !this.#bridges.has(port) && isTaken(process.pid) ? 'host' : 'nobody'
  }

  dial(port: number): Socket {
    const listener = listenersOf(this.#pid).find((candidate) => candidate.port === port)
    const socket = connect({ path: this.#inbound, allowHalfOpen: true })
    socket.write(`${listener?.address ?? '127.0.0.1'}:${port}\n`)
    return socket
  }

  async publish(pids: number[]): Promise<string[]> {
    const listeners = this.isOpen ? listenersOf(this.#pid) : []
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
    this.isOpen = false
    this.#closeBridges(() => true)
    await this.#close()
  }

  /** Listens on the host, on the same port if it is free, so that the URL the server prints works. */
  async #bridge(port: number): Promise<Server> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) =>
      splice(client, this.dial(port)),
    )
    const listen = (hostPort: number) => once(server.listen(hostPort, '127.0.0.1'), 'listening')
    const isTaken = listenersOf(process.pid).some((listener) => listener.port === port)
    await listen(isTaken ? 0 : port).catch(() => listen(0))
    return server
  }

  #closeBridges(shouldClose: (port: number) => boolean): void {
    for (const [port, bridge] of this.#bridges) {
      if (!shouldClose(port)) continue
      this.#bridges.delete(port)
      void bridge.then((server) => server.close())
    }
  }
}
