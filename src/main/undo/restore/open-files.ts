import { execFile } from 'node:child_process'
import { closeSync, openSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../../../shared/phrase.ts'
import { whenFree } from '../../files/held.ts'
import { namesIn, orUndefined } from '../../files/stat.ts'

/** libuv's flag for opening a file on Windows without sharing it. */
const UV_FS_O_EXLOCK = 0x10000000
const ACCESS_MODE = 0o3
const LSOF_TIMEOUT_MS = 5000
const LSOF_BATCH = 500

function onLinux(places: string[]): string[] {
  const wanted = new Set(places)
  const isWritable = (pid: string, fd: string): boolean => {
    const info = orUndefined(() => readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8'))
    return (parseInt(/^flags:\s*(\d+)/m.exec(info ?? '')?.[1] ?? '0', 8) & ACCESS_MODE) !== 0
  }
  return namesIn('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) =>
      namesIn(`/proc/${pid}/fd`).flatMap((fd) => {
        const place = orUndefined(() => readlinkSync(`/proc/${pid}/fd/${fd}`))
        return place && wanted.has(place) && isWritable(pid, fd) ? place : []
      }),
    )
}

/** lsof fails whenever one of the files is not open, so only its output counts. */
export async function byLsof(places: string[]): Promise<string[]> {
  const open: string[] = []
  for (let at = 0; at < places.length; at += LSOF_BATCH) {
    const words = ['-w', '-Ffan', '--', ...places.slice(at, at + LSOF_BATCH)]
    const env = { PATH: '/usr/sbin:/usr/bin', LC_ALL: 'en_US.UTF-8' }
    const output = await new Promise<string>((resolve) => {
      execFile('lsof', words, { env, timeout: LSOF_TIMEOUT_MS }, (_, stdout) => resolve(stdout))
    })
    for (const [, name] of output.matchAll(/^a[wu]\nn(.*)$/gm)) open.push(name!)
  }
  return open
}

/** A scanner that looks at a file for a moment is not using it. */
async function onWindows(places: string[]): Promise<string[]> {
  const open = places.map((place) =>
    whenFree(() => closeSync(openSync(place, UV_FS_O_EXLOCK))).then(
      () => [],
      (error: unknown) => (codeOf(error) === 'EBUSY' ? [place] : []),
    ),
  )
  return (await Promise.all(open)).flat()
}

/** Those of these files that a program has open for writing; on Windows, open at all. */
export async function openFiles(root: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  const places = paths.map((path) => join(root, path))
  const find = process.platform === 'linux' ? onLinux : byLsof
  const open = new Set(await (process.platform === 'win32' ? onWindows : find)(places))
  return new Set(paths.filter((_, index) => open.has(places[index]!)))
}
