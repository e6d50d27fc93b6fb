import { execFile, spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { namesIn, orUndefined } from '../files/stat.ts'
import { findShell } from './environment.ts'

/** Every process of a shell inherits this variable, which gives it away after a `setsid`. */
export const OWNER_VARIABLE = 'COUNTERSIGN_SHELL'
/** How long a process has to clean up, such as git's lock files, before it is killed. */
export const GRACE_MS = 300

/** Linux only. Parents come before their children. */
export function descendantsOf(pid: number): number[] {
  const children = namesIn(`/proc/${pid}/task`)
    .map((task) => orUndefined(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8')))
    .flatMap((list) => list?.match(/\d+/g) ?? [])
    .map(Number)
  return [...children, ...children.flatMap(descendantsOf)]
}

const FIND_PROCESSES =
  process.platform === 'linux'
    ? `pgrep -s "$1"; grep -lszxF "$2" /proc/[0-9]*/environ | cut -d/ -f3`
    : `pgrep -g "$1"; ps -axEww -o pid=,command= | MARK=$2 awk 'index($0, ENVIRON["MARK"]) && !/__reaper/ { print $1 }'`

const REAPER = `: __reaper; read -r _
for signal in TERM 0 0 KILL KILL; do
  pids=$(${FIND_PROCESSES})
  [ -n "$pids" ] || exit
  kill -$signal $pids
  [ $signal = KILL ] || sleep ${GRACE_MS / 3000}
done`

/**
 * Returns a function that ends the session led by `pid` and every process marked with `owner`.
 * The work is done by a process that waits on a pipe, so it also happens if the app is killed.
 */
export function guardProcesses(pid: number, owner: string): () => Promise<void> {
  if (process.platform === 'win32') return () => killWindowsTree(pid)
  const args = ['--norc', '-c', REAPER, 'reaper', String(pid), `${OWNER_VARIABLE}=${owner}`]
  const reaper = spawn(findShell().path, args, {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
  })
  const done = new Promise((resolve) => reaper.on('exit', resolve).on('error', resolve))
  // Only once: later the number may be another process's.
  const killed = done.then(() => void orUndefined(() => process.kill(-pid, 'SIGKILL')))
  return () => {
    reaper.stdin.destroy()
    return killed
  }
}

function killWindowsTree(pid: number): Promise<void> {
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
  return new Promise((resolve) => {
    execFile(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true }, () => resolve())
  })
}
