import { readFileSync, readlinkSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { namesIn, orUndefined } from '../../../files/stat.ts'

export interface Listener {
  port: number
  inode: string
  /** The address that it is bound to: `0.0.0.0` and `::` stand for all. */
  bound: string
}

const [LISTENING, HAS_CLOSED, PEER_HAS_CLOSED] = ['0A', '04', '08']
const TABLES = ['tcp', 'tcp6']
const IPV6_NAMES: Record<string, string> = {
  ['0'.repeat(32)]: '::',
  [`${'0'.repeat(24)}01000000`]: '::1',
}

function addressOf(hex: string): string {
  const ipv4 = hex.replace(/^0{16}FFFF0000/, '')
  if (ipv4.length === 8) return Buffer.from(ipv4, 'hex').reverse().join('.')
  return IPV6_NAMES[hex] ?? hex
}

const rowsOf = (tables: string[]): string[][] =>
  tables.flatMap((table) => table.split('\n')).map((line) => line.trim().split(/\s+/))

const portOf = (endpoint = ''): number => parseInt(endpoint.split(':')[1] ?? '', 16)

const listenersIn = (tables: string[]): Listener[] =>
  rowsOf(tables)
    .filter((fields) => fields[3] === LISTENING)
    .map(([, local = '', ...rest]) => ({
      port: portOf(local),
      inode: rest[7] ?? '',
      bound: addressOf(local.split(':')[0] ?? ''),
    }))

export const readNetworkFile = (pid: number, name: string): string =>
  orUndefined(() => readFileSync(`/proc/${pid}/net/${name}`, 'utf8')) ?? ''

/** The kernel takes milliseconds to write each table. */
const readTables = (pid: number): Promise<string[]> =>
  Promise.all(TABLES.map((name) => readFile(`/proc/${pid}/net/${name}`, 'utf8').catch(() => '')))

/** The TCP servers in the network of a process. Linux only. */
export const listenersOf = async (pid: number): Promise<Listener[]> =>
  listenersIn(await readTables(pid))

/** The inodes of the sockets, in the network of a process, that are connected to this port. */
export const callersOf = async (pid: number, port: number): Promise<string[]> =>
  rowsOf(await readTables(pid)).flatMap((fields) =>
    portOf(fields[2]) === port ? (fields[9] ?? []) : [],
  )

/** How many connections to these ports have been closed by their clients alone. */
export const hangUpsAt = async (pid: number, ports: Set<number>): Promise<number> =>
  rowsOf(await readTables(pid)).filter(
    ([, local, remote, state]) =>
      (state === PEER_HAS_CLOSED && ports.has(portOf(local))) ||
      // The client's last packet waits behind its data.
      (state === HAS_CLOSED && ports.has(portOf(remote))),
  ).length

/** The loopback addresses at which a server answers. */
export function loopbacksOf({ bound }: Listener): string[] {
  if (bound === '::') return ['127.0.0.1', '::1']
  if (bound === '::1') return ['::1']
  return bound === '0.0.0.0' || bound === '127.0.0.1' ? ['127.0.0.1'] : []
}

/** The inodes of the sockets that a process holds. */
export function socketsOf(pid: number): string[] {
  return namesIn(`/proc/${pid}/fd`).flatMap((name) => {
    const target = orUndefined(() => readlinkSync(`/proc/${pid}/fd/${name}`)) ?? ''
    return /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? []
  })
}
