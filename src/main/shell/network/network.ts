import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import type { Duplex } from 'node:stream'

/** What the sandboxed shells of one conversation share. */
export interface Network {
  /** The start of a command line that runs the rest inside this network. */
  readonly enter: string[]
  /** Where commands find the proxy, on their own loopback. */
  readonly proxyPort: number
  readonly isOpen: boolean
  /** Who listens on this port of the loopback. */
  ownerOf(port: number): 'sandbox' | 'host' | 'nobody'
  /** Connects to a port whose owner is the sandbox. */
  dial?(port: number): Socket
  /** Makes the servers of these processes reachable from the host, and returns their addresses. */
  publish?(pids: number[]): Promise<string[]>
  close(): Promise<void>
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|.+\.localhost|(::ffff:)?127(\.\d+){3}|0\.0\.0\.0|::1?|::ffff:7f[\da-f:]+)$/.test(
    host,
  )

/** Joins two connections until either fails. Each direction ends by itself. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy())
    from.on('close', () => to.end(() => to.destroy()))
    from.pipe(to)
  }
}

/** Where the system cannot give commands a loopback of their own. */
export async function openSharedNetwork(proxy: Server): Promise<Network> {
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  return {
    enter: [],
    proxyPort: (proxy.address() as AddressInfo).port,
    isOpen: true,
    ownerOf: () => 'host',
    close: async () => void proxy.close(),
  }
}
