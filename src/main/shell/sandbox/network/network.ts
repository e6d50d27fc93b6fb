import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'

import type { Shell } from '../../shell.ts'
import type { Mount } from '../layout.ts'
import type { HostPorts } from './host-ports.ts'

export type Owner = 'sandbox' | 'host' | 'nobody'

/** What has gone wrong in a network over some time, and the names that were looked up meanwhile. */
export interface Failures {
  hadNoRoute: boolean
  wasRefused: boolean
  names: string[]
}

/** A network from some moment on. */
export interface Traffic {
  failures(): Failures
  /** Whether a client has hung up on a way out, and not all that it sent has left. */
  hasUnsent(): Promise<boolean>
  /** False if every connection that has been made since has reached the app. */
  mayHaveUnseen(): boolean
}

/** What the sandboxed shells of one conversation share. */
export interface Network {
  /** The start of a command line that runs the rest inside this network. */
  readonly enter: string[]
  /** Where commands find the proxy, on their own loopback. */
  readonly proxyPort: number
  /** The same proxy without a login, which Java's settings have no place for. */
  readonly javaProxyPort: number
  /** Files that commands in this network see in place of the host's. */
  readonly mounts: Mount[]
  readonly hostPorts?: HostPorts
  /** The host's ports, which commands must be kept from where they share its loopback. */
  readonly closedPorts: number[]
  readonly isOpen: boolean
  /** Brings `closedPorts` up to date. */
  update?(): Promise<void>
  /** Counts this shell's servers as the sandbox's. */
  adopt?(shell: Shell): void
  /** Who listens on this port of the loopback. */
  ownerOf(port: number): Promise<Owner>
  /** Connects to a port whose owner is the sandbox. */
  dial(port: number): Promise<Socket>
  /** Gives a test of whether any of some processes is connected to this port. */
  callers?(port: number): Promise<(pids: number[]) => boolean>
  watchTraffic?(): Traffic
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

export const withPort = (host: string, port: number): string =>
  `${host.includes(':') ? `[${host}]` : host}:${port}`

/** The usual names of this machine all mean the same servers. */
export const plainHost = (host: string): string =>
  host === '127.0.0.1' || host === '::1' ? 'localhost' : host

/** The name that an answer or a rule covers. On this machine each port counts separately. */
export const hostKeyOf = (host: string, port: number): string =>
  isLoopback(host) ? withPort(host, port) : host
