import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { orUndefined, statsOf } from '../../files/stat.ts'

/** Sockets in /run and /tmp need no mount of their own, since the sandbox covers those folders. */
const ELSEWHERE = /(?<= )\/(?!run\/|tmp\/|proc\/).*/g
const IN_PRIVATE_FOLDERS = /(?<= )\/(?:run|tmp)\/.*/g

/**
 * The paths at which the host's programs listen. A read-only mount does not stop a connection,
 * so each must be covered. `revealed` are the folders under /run and /tmp that commands do see.
 */
export function hostSockets(revealed: string[]): string[] {
  if (process.platform !== 'linux') return []
  const table = orUndefined(() => readFileSync('/proc/net/unix', 'utf8')) ?? ''
  const visible = table
    .match(IN_PRIVATE_FOLDERS)
    ?.filter((path) => revealed.some((folder) => path.startsWith(`${folder}/`)))
  return [...new Set([...(table.match(ELSEWHERE) ?? []), ...(visible ?? [])])].sort()
}

/** Whether the sandbox can enter the path's folders. Root loses its access to other users' there. */
export function canBeReached(path: string): boolean {
  const parent = dirname(path)
  if (parent === path || process.getuid?.() !== 0) return true
  const stats = statsOf(parent)
  const mayEnter = stats && (stats.uid === 0 || stats.mode & (stats.gid === 0 ? 0o010 : 0o001))
  return Boolean(mayEnter) && canBeReached(parent)
}
