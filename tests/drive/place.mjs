import { createHash } from 'node:crypto'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'

export const projectRoot = join(import.meta.dirname, '..', '..')

const digest = (text, length) => createHash('sha256').update(text).digest('hex').slice(0, length)

function socketFor(folder) {
  if (process.platform === 'win32') return join('\\\\?\\pipe', folder)
  // On macOS a socket's path has 103 bytes at most, and the temporary folder is the person's own.
  if (process.platform === 'darwin') return join(tmpdir(), `countersign-${digest(folder, 12)}`)
  return join(folder, 'socket')
}

/** Where a session keeps its files. Each checkout has sessions of its own. */
export function placeOf(name) {
  if (!/^[\w-]{1,24}$/.test(name)) throw new Error('A name is up to 24 letters, digits, - or _.')
  const checkout = digest(projectRoot, 6)
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache')
  const folder = join(cache, 'countersign-drive', `${checkout}-${name}`)
  return {
    folder,
    socket: socketFor(folder),
    log: join(folder, 'drive.log'),
    recording: join(folder, 'job.json'),
  }
}
