import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { codeOf } from '../../../shared/phrase.ts'
import { whenFree } from '../held.ts'
import { overwrite, type WriteJournal } from './write-journal.ts'

interface SafeWriteOptions {
  journal: WriteJournal
  /** Left out, a file keeps its permissions and a new one gets the usual ones. */
  mode?: number
  /** Gives the path a file of its own, and leaves its other hard links as they are. */
  splitsLinks?: boolean
  /** Runs at the last moment before the file changes, and throws to call the write off. */
  guard?: () => void
}

/** Up to this size, a trip to the thread pool takes longer than the write. */
const SYNC_BYTES = 1024 * 1024
/** The folder is closed to us, the owner cannot be kept, or the file is mounted or held open. */
const CANNOT_RENAME = new Set(['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EINVAL'])

const fsync = promisify(fs.fsync)
const writeAll = promisify(fs.writeFile)

function copyOwnership(fd: number, old: fs.Stats | undefined, mode: number | undefined): void {
  const made = fs.fstatSync(fd)
  if (old && (old.uid !== made.uid || old.gid !== made.gid)) fs.fchownSync(fd, old.uid, old.gid)
  const wanted = mode ?? old?.mode
  if (wanted !== undefined && wanted !== made.mode) fs.fchmodSync(fd, wanted & 0o7777)
}

function writeBeside(path: string, bytes: Buffer, options: SafeWriteOptions, old?: fs.Stats) {
  const temporary = join(dirname(path), `.countersign-${randomUUID()}.tmp`)
  return options.journal.withTemporary(temporary, async () => {
    const fd = fs.openSync(temporary, 'wx', (options.mode ?? old?.mode ?? 0o666) & 0o777)
    try {
      if (bytes.length <= SYNC_BYTES) fs.writeFileSync(fd, bytes)
      else await writeAll(fd, bytes)
      copyOwnership(fd, old, options.mode)
      await fsync(fd)
    } finally {
      fs.closeSync(fd)
    }
    await whenFree(() => {
      options.guard?.()
      fs.renameSync(temporary, path)
    })
  })
}

async function writeInPlace(path: string, bytes: Buffer, options: SafeWriteOptions) {
  const { journal, mode, guard = () => {} } = options
  await whenFree(() =>
    journal.overwriting(path, bytes, guard, async () => {
      await overwrite(path, bytes)
      if (mode !== undefined) fs.chmodSync(path, mode & 0o7777)
    }),
  )
}

async function create(path: string, bytes: Buffer, options: SafeWriteOptions): Promise<void> {
  if (fs.existsSync(dirname(path))) return writeBeside(path, bytes, options)
  const missing: string[] = []
  for (let at = dirname(path); !fs.existsSync(at) && at !== dirname(at); at = dirname(at)) {
    missing.push(at)
  }
  try {
    fs.mkdirSync(dirname(path), { recursive: true })
    await writeBeside(path, bytes, options)
  } catch (error) {
    for (const folder of missing) await fs.promises.rmdir(folder).catch(() => {})
    throw error
  }
}

/**
 * Gives the file at a real path these bytes, or leaves it as it was. It keeps its mode, owner and
 * hard links. Missing parent folders are made.
 */
export async function safeWrite(path: string, bytes: Buffer, options: SafeWriteOptions) {
  const old = fs.lstatSync(path, { throwIfNoEntry: false })
  if (!old?.isFile()) return create(path, bytes, options)
  if (old.nlink > 1 && options.splitsLinks) return writeBeside(path, bytes, options, old)
  if (old.nlink > 1) return writeInPlace(path, bytes, options)
  try {
    await writeBeside(path, bytes, options, old)
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error) ?? '')) throw error
    await writeInPlace(path, bytes, options)
  }
}
