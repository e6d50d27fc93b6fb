import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'

export const projectRoot = join(import.meta.dirname, '..', '..')

/** Where a session keeps its files. Each checkout has sessions of its own. */
export function placeOf(name) {
  if (!/^[\w-]{1,24}$/.test(name)) throw new Error('A name is up to 24 letters, digits, - or _.')
  const checkout = createHash('sha256').update(projectRoot).digest('hex').slice(0, 6)
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache')
  const folder = join(cache, 'countersign-drive', `${checkout}-${name}`)
  return {
    folder,
    socket: process.platform === 'win32' ? join('\\\\?\\pipe', folder) : join(folder, 'socket'),
    log: join(folder, 'drive.log'),
    recording: join(folder, 'job.json'),
  }
}
