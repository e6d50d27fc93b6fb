import { execFile } from 'node:child_process'
import { once } from 'node:events'
import type { Server } from 'node:http'
import { connect, type AddressInfo } from 'node:net'
import { promisify } from 'node:util'
import type { Network } from './network.ts'

/** The ports in what macOS prints for `netstat -an`. */
export function listeningPorts(table: string): number[] {
  const rows = table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s.*LISTEN/gm)
  return [...new Set([...rows].map(([, port]) => Number(port)))]
}

/**
 * macOS cannot give commands a loopback of their own, and their tests and servers need one. What
 * listens before any of them has run is the host's, and is closed to them.
 */
export async function openSharedNetwork(proxy: Server): Promise<Network> {
  const { stdout } = await promisify(execFile)('/usr/sbin/netstat', ['-an', '-p', 'tcp'])
  const closedPorts = listeningPorts(stdout)
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  return {
    enter: [],
    proxyPort: (proxy.address() as AddressInfo).port,
    closedPorts,
    isOpen: true,
    ownerOf: (port) => (closedPorts.includes(port) ? 'host' : 'sandbox'),
    dial: (port) => connect({ host: 'localhost', port, allowHalfOpen: true }),
    close: async () => void proxy.close(),
  }
}
