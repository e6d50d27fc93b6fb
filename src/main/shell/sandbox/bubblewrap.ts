import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import { findProgram } from '../environment.ts'
import { PrivateNetwork, type NetworkPrograms } from './network/private-network.ts'
import type { Backend, Confined } from './backend.ts'
import type { Layout, Mount } from './layout.ts'

const PROBE_TIMEOUT_MS = 10_000

/** `--cap-drop` keeps even root from unmounting. `--new-session` blocks faking terminal input. */
const ISOLATION = `--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try
  --cap-drop ALL --new-session --die-with-parent --ro-bind / /`.split(/\s+/)
const DEVICES = ['--dev', '/dev', '--proc', '/proc']

const isHiddenFolder = ({ path, access }: Mount) =>
  access === 'hidden' && statsOf(path)?.isDirectory() === true

function mountArguments(mount: Mount, overlay: Confined['overlay']): string[] {
  const { path, access, source = path } = mount
  if (path === overlay?.path) {
    return ['--overlay-src', path, '--overlay', overlay.upper, overlay.work, path]
  }
  if (isHiddenFolder(mount)) return ['--tmpfs', path]
  if (access === 'hidden') return ['--ro-bind', '/dev/null', path]
  return [access === 'read' ? '--ro-bind' : '--bind', source, path]
}

function confine(bwrap: string, request: Confined): string[] {
  const { argv, mounts, network, isInit, cwd = '/', overlay } = request
  const mountAll = (some: Mount[]) => some.flatMap((mount) => mountArguments(mount, overlay))
  return [
    ...(network?.enter ?? []),
    bwrap,
    ...ISOLATION,
    ...(network ? [] : ['--unshare-net']),
    ...(isInit ? ['--as-pid-1'] : []),
    ...mountAll(mounts.filter(({ path }) => path === '/')),
    ...DEVICES,
    ...mountAll(mounts.filter(({ path }) => path !== '/')),
    // Last, because the folder may have been mounted inside one of them.
    ...mounts.filter(isHiddenFolder).flatMap(({ path }) => ['--remount-ro', path]),
    '--chdir',
    cwd,
    '--',
    ...argv,
  ]
}

/** Checks that each mount landed where planned: a process could swap in a link as bubblewrap starts. */
function isInForce({ movable }: Layout, [init]: number[]): boolean {
  const table = orUndefined(() => readFileSync(`/proc/${init}/mountinfo`, 'utf8')) ?? ''
  const unescape = (path = '') =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
  const mounted = new Set(table.split('\n').map((line) => unescape(line.split(' ')[4])))
  return movable.every(
    ({ path, inode }) =>
      mounted.has(path) &&
      (inode === undefined || statsOf(`/proc/${init}/root${path}`)?.ino === inode),
  )
}

function findPrograms(bash: string): NetworkPrograms {
  const find = (program: string, name = program) => {
    const path = findProgram(program, process.env)
    if (!path) throw new UserError('shell:sandboxMissing', { name })
    return path
  }
  const bwrap = find('bwrap', 'bubblewrap')
  return { bash, bwrap, socat: find('socat'), nsenter: find('nsenter', 'util-linux') }
}

/** Throws a UserError that says how to get a sandbox if none can start here. */
export async function findBubblewrap(bash: string): Promise<Backend> {
  const programs = findPrograms(bash)
  const tryWith = (extra: string[]) =>
    promisify(execFile)(
      programs.bwrap,
      [...ISOLATION, '--unshare-net', ...DEVICES, ...extra, '--', bash, '-c', ':'],
      { timeout: PROBE_TIMEOUT_MS, cwd: '/', env: {} },
    )
  const canOverlay = await tryWith(['--overlay-src', '/etc', '--tmp-overlay', '/etc']).then(
    () => true,
    () => false,
  )
  if (!canOverlay) {
    await tryWith([]).catch((error: { stderr?: string }) => {
      const detail = error.stderr?.trim() || messageOf(error).split(' --')[0] || ''
      throw new UserError('shell:sandboxBlocked', { detail })
    })
  }
  return {
    hasNamespaces: true,
    canOverlay,
    isInForce,
    confine: async (request) => confine(programs.bwrap, request),
    openNetwork: (proxy, folder) => PrivateNetwork.open(programs, proxy, folder),
  }
}
