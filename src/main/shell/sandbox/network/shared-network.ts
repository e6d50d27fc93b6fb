import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Server } from 'node:net'
import { promisify } from 'node:util'
import type { Network } from './network.ts'
import type { NetworkProxy } from './proxy.ts'

const portOf = (server: Server): number => (server.address() as AddressInfo).port

/** The ports in what macOS prints for `netstat -an`. */
export function listeningPorts(table: string): number[] {
  const rows = table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s.*LISTEN/gm)
  return [...new Set([...rows].map(([, port]) => Number(port)))]
}

/**
 * macOS cannot give commands a loopback of their own, and their tests and servers need one. What
 * listens before any of them has run is the host's, and is closed to them.
 */
export async function openSharedNetwork(proxy: NetworkProxy): Promise<Network> {
  const { stdout } = await promisify(execFile)('/usr/sbin/netstat', ['-an', '-p', 'tcp'])
  const closedPorts = listeningPorts(stdout)
  const options = { allowHalfOpen: true }
  const withLogin = createServer(options, (socket) => proxy.accept(socket))
  const forJava = createServer(options, (socket) =>
    proxy.acceptWithoutLogin(socket, socket.localPort ?? 0),
  )
  const servers = [withLogin, forJava]
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')))
  return {
    enter: [],
    proxyPort: portOf(withLogin),
    javaProxyPort: portOf(forJava),
    mounts: [],
    closedPorts,
    isOpen: true,
    ownerOf: async (port) => (closedPorts.includes(port) ? 'host' : 'sandbox'),
    dial: async (port) =>
      connect({ host: 'localhost', port, allowHalfOpen: true }).on('error', () => {}),
    close: async () => servers.forEach((server) => server.close()),
  }
}
