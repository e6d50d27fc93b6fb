import { readFileSync, readlinkSync } from 'node:fs'
import { namesIn, orUndefined } from '../../../files/stat.ts'

export interface Listener {
  port: number
  inode: string
  /** The loopback address at which it can be reached. */
  address: string
}

const LISTENING = '0A'

function addressOf(hex: string): string {
  if (hex.length > 8) return hex.endsWith('FFFF00000100007F') ? '127.0.0.1' : '[::1]'
  return hex === '00000000' ? '127.0.0.1' : Buffer.from(hex, 'hex').reverse().join('.')
}

/** The TCP servers in the network of a process. Linux only. */
export function listenersOf(pid: number): Listener[] {
  return ['tcp', 'tcp6']
    .flatMap((name) =>
      (orUndefined(() => readFileSync(`/proc/${pid}/net/${name}`, 'utf8')) ?? '').split('\n'),
    )
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING)
    .map((fields) => {
      const [address = '', port = ''] = fields[1]?.split(':') ?? []
      return { port: parseInt(port, 16), inode: fields[9] ?? '', address: addressOf(address) }
    })
}

/** The inodes of the sockets that a process holds. */
export function socketsOf(pid: number): string[] {
  return namesIn(`/proc/${pid}/fd`).flatMap((name) => {
    const target = orUndefined(() => readlinkSync(`/proc/${pid}/fd/${name}`)) ?? ''
    return /^socket:\[(\d+)\]$/.exec(target)?.[1] ?? []
  })
}
