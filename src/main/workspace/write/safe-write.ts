import * as fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { codeOf } from '../../../shared/phrase.ts'
import {
  newRecord,
  overwrite,
  recordOverwrite,
  recordTemporary,
  rollBack,
} from './write-journal.ts'

interface SafeWriteOptions {
  /** The workspace's place in the app's data, where unfinished writes are recorded. */
  dataDir: string
  /** Left out, a file keeps its permissions and a new one gets the usual ones. */
  mode?: number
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

/** Runs a write that `record` describes. If the rollback fails too, the next opening finishes it. */
async function journaled(dataDir: string, write: (record: string) => Promise<void>) {
  const record = newRecord(dataDir)
  try {
    await write(record)
  } catch (error) {
    await rollBack(record).catch(() => {})
    throw error
  }
  fs.unlinkSync(record)
}

function writeBeside(path: string, bytes: Buffer, options: SafeWriteOptions, old?: fs.Stats) {
  return journaled(options.dataDir, async (record) => {
    const temporary = join(dirname(path), `.countersign-${basename(record)}.tmp`)
    recordTemporary(record, temporary)
    const fd = fs.openSync(temporary, 'wx', (options.mode ?? old?.mode ?? 0o666) & 0o777)
    try {
      if (bytes.length <= SYNC_BYTES) fs.writeFileSync(fd, bytes)
      else await writeAll(fd, bytes)
      copyOwnership(fd, old, options.mode)
      await fsync(fd)
    } finally {
      fs.closeSync(fd)
    }
    options.guard?.()
    fs.renameSync(temporary, path)
  })
}

function writeInPlace(path: string, bytes: Buffer, options: SafeWriteOptions) {
  return journaled(options.dataDir, async (record) => {
    await recordOverwrite(record, path, await fs.promises.readFile(path), bytes)
    try {
      options.guard?.()
    } catch (error) {
      // Whatever the file now holds is not ours to roll back.
      fs.unlinkSync(record)
      throw error
    }
    await overwrite(path, bytes)
    if (options.mode !== undefined) fs.chmodSync(path, options.mode & 0o7777)
  })
}

async function create(path: string, bytes: Buffer, options: SafeWriteOptions): Promise<void> {
  const missing: string[] = []
  for (let at = dirname(path); !fs.existsSync(at) && at !== dirname(at); at = dirname(at)) {
    missing.push(at)
  }
  try {
    if (missing.length > 0) fs.mkdirSync(dirname(path), { recursive: true })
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
  if (old.nlink > 1) return writeInPlace(path, bytes, options)
  try {
    await writeBeside(path, bytes, options, old)
  } catch (error) {
    if (!CANNOT_RENAME.has(codeOf(error) ?? '')) throw error
    await writeInPlace(path, bytes, options)
  }
}
