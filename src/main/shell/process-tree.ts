import { execFile, spawn } from 'node:child_process'
import { readFileSync, readlinkSync } from 'node:fs'
import { promisify } from 'node:util'
import { namesIn, orUndefined } from '../files/stat.ts'
import { findShell } from './environment.ts'
import { JobObject } from './job-object.ts'

/** Every process of a shell gets this variable, so it can be found even after a `setsid`. */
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

/** The descendants in a PID namespace of their own, its first process first. */
export function confinedBelow(pid: number): number[] {
  const namespaceOf = (each: number) => orUndefined(() => readlinkSync(`/proc/${each}/ns/pid`))
  const all = descendantsOf(pid)
  const first = all.findIndex((each) => namespaceOf(each) !== namespaceOf(process.pid))
  return first < 0 ? [] : all.slice(first)
}

/**
 * Reads rows of pid, parent, terminal and command with variables. macOS may keep the variables of
 * its own programs from ps, so what has the terminal of `$1`, and every child, counts too.
 */
export const OWNED_ROWS = `MARK=$2 awk -v top="$1" -v app="$3" '
  !/__reaper/ { parent[$1] = $2; terminal[$1] = $3; if (index($0, ENVIRON["MARK"])) owned[$1] }
  END {
    if (parent[top] == app) for (pid in terminal) if (pid == top || terminal[top] ~ /^tty/ && terminal[pid] == terminal[top] && terminal[pid] != terminal[parent[top]]) owned[pid]
    do { more = 0; for (pid in parent) if (!(pid in owned) && parent[pid] in owned) { owned[pid]; more = 1 } } while (more)
    for (pid in owned) print pid
  }'`

const FIND_PROCESSES =
  process.platform === 'linux'
    ? `pgrep -s "$1"; grep -lszxF "$2" /proc/[0-9]*/environ | cut -d/ -f3`
    : `pgrep -g "$1"; ps -axEww -o pid= -o ppid= -o tty= -o command= | ${OWNED_ROWS}`

const REAPER = `: __reaper; read -r _
for signal in TERM 0 0 KILL KILL; do
  pids=$(${FIND_PROCESSES})
  [ -n "$pids" ] || exit
  kill -$signal $pids
  [ $signal = KILL ] || sleep ${GRACE_MS / 3000}
done`

const HELPER_OPTIONS = { cwd: '/', env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' } }

const helperArguments = (script: string, pid: number, owner: string) => [
  '--norc',
  '-c',
  script,
  'reaper',
  String(pid),
  `${OWNER_VARIABLE}=${owner}`,
  String(process.pid),
]

/** The processes that `guardProcesses` would end. Not on Windows. */
export async function processesOf(pid: number, owner: string): Promise<number[]> {
  const args = helperArguments(`: __reaper; ${FIND_PROCESSES}`, pid, owner)
  const { stdout } = await promisify(execFile)(findShell().path, args, HELPER_OPTIONS)
  return (stdout.match(/\d+/g) ?? []).map(Number)
}

/**
 * Returns a function that ends the session led by `pid` and every process marked with `owner`.
 * The work is done by a process that waits on a pipe, so it also happens if the app is killed.
 * Not on Windows.
 */
export function guardProcesses(pid: number, owner: string): () => Promise<void> {
  const reaper = spawn(findShell().path, helperArguments(REAPER, pid, owner), {
    ...HELPER_OPTIONS,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  const done = new Promise((resolve) => reaper.on('exit', resolve).on('error', resolve))
  // Sent only once, since the system may later give this pid to another process.
  const killed = done.then(() => void orUndefined(() => process.kill(-pid, 'SIGKILL')))
  return () => {
    reaper.stdin.destroy()
    return killed
  }
}

/** The processes that one program starts. */
export interface ProcessTree {
  /** Takes the program in, straight after its start. */
  add(pid: number | undefined): void
  /** Whether any of them runs. Only Windows tells. */
  readonly hasProcesses: boolean
  end(): Promise<void>
}

/** Made before the program starts, which gets `owner` in OWNER_VARIABLE. It ends with the app too. */
export function newProcessTree(owner: string): ProcessTree {
  if (process.platform === 'win32') return new JobObject()
  let end: (() => Promise<void>) | undefined
  return {
    add: (pid) => void (end = pid === undefined ? undefined : guardProcesses(pid, owner)),
    hasProcesses: false,
    end: async () => end?.(),
  }
}
