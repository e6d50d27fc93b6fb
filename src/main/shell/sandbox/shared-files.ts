// pnpm and uv install by hard links, so a write in place would also change their store and every
// other project. So a shared file is replaced by a copy before a command changes it, or gives it a
// name by which it is no longer known as installed. held-calls.ts has the command wait for that.
import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { createServer } from 'node:net'
import { constants } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { codeOf } from '../../../shared/phrase.ts'
import { READ_FLAGS } from '../../files/regular-file.ts'
import { namesIn, statsOf } from '../../files/stat.ts'
import { isInstalled } from '../../folder/kinds.ts'
import { Pacer } from '../../folder/pacer.ts'
import { CAN_HOLD_CALLS } from './held-calls.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import { changeWithin } from './private-files.ts'

function replaceByCopy(path: string): void {
  const copy = join(dirname(path), `.countersign-${randomUUID()}.tmp`)
  const descriptor = fs.openSync(path, READ_FLAGS)
  try {
    const stats = fs.fstatSync(descriptor)
    if (!stats.isFile()) return
    fs.copyFileSync(`/proc/self/fd/${descriptor}`, copy, fs.constants.COPYFILE_EXCL)
    fs.lutimesSync(copy, stats.atimeMs / 1000, stats.mtimeMs / 1000)
    fs.renameSync(copy, path)
  } finally {
    fs.closeSync(descriptor)
    fs.rmSync(copy, { force: true })
  }
}

/** `chmod -R` closes a folder before it comes to the files in it. */
function openForWriting(folder: string): Disposable | undefined {
  const { mode } = fs.statSync(folder)
  if (mode & fs.constants.S_IWUSR) return undefined
  fs.chmodSync(folder, mode | fs.constants.S_IWUSR)
  return { [Symbol.dispose]: () => fs.chmodSync(folder, mode) }
}

/** Gives the error that the call must fail with, or 0. */
function unshare(path: string, mounts: Mount[]): number {
  const mount = mountAt(mounts, path)
  if (!mount || !isWritable(mount)) return 0
  let failure = constants.errno.EIO
  changeWithin(mount.path, relative(mount.path, path), (safe) => {
    try {
      using _folder = openForWriting(dirname(safe))
      replaceByCopy(safe)
      failure = 0
    } catch (error) {
      const code = codeOf(error) as keyof typeof constants.errno
      failure = code === 'ENOENT' ? 0 : (constants.errno[code] ?? failure)
    }
  })
  return failure
}

/** The installed files at `path` that a call puts at risk. Other hard links are the person's own. */
function* filesAtRisk(path: string, newPath?: string): Generator<string> {
  const stats = statsOf(path)
  const inside = stats?.isDirectory() ? '/any' : ''
  if (!isInstalled(path + inside) || (newPath && isInstalled(newPath + inside))) return
  if (stats?.isFile() && stats.nlink > 1) yield path
  if (!inside || !newPath) return
  for (const name of namesIn(path)) yield* filesAtRisk(join(path, name), join(newPath, name))
}

async function answerTo(question: string, mounts: Mount[]): Promise<number> {
  const [path = '', newPath] = question.split('\0')
  if (!isWritable(mountAt(mounts, path))) return 0
  const pacer = new Pacer()
  for (const file of filesAtRisk(path, newPath)) {
    const failure = unshare(file, mounts)
    if (failure) return failure
    if (pacer.isDue) await pacer.pause()
  }
  return 0
}

/** The stage whose files lie in `folder` holds calls only if it finds this socket. */
export function serveCopies(folder: string, mounts: Mount[]): Disposable | undefined {
  if (!CAN_HOLD_CALLS) return undefined
  // A socket's path may be only 107 bytes long, so the folder is named by its descriptor.
  const descriptor = fs.openSync(folder, 'r')
  const server = createServer((stage) => {
    stage.on('error', () => {})
    stage.once('data', (question) => {
      void answerTo(question.toString(), mounts).then((error) => stage.end(Uint8Array.of(error)))
    })
  })
  server.listen(`/proc/self/fd/${descriptor}/shared.sock`).unref()
  return { [Symbol.dispose]: () => void server.close(() => fs.closeSync(descriptor)) }
}
