import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { messageOf, UserError } from '../../../shared/phrase.ts'
import { statsOf } from '../../files/stat.ts'
import { findProgram } from '../environment.ts'
import { removeFolder } from '../remove-folder.ts'
import { PrivateNetwork, type NetworkPrograms } from './network/private-network.ts'
import type { Backend, Confined } from './backend.ts'
import { mountPoints } from './home-layers.ts'
import type { Layout, Mount } from './layout.ts'
import { refreshStage, stageCommand, type Step } from './stage.ts'

const PROBE_TIMEOUT_MS = 10_000

/** `--cap-drop` keeps even root from unmounting. `--new-session` blocks faking terminal input. */
const ISOLATION = `--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try
  --cap-drop ALL --new-session --die-with-parent --ro-bind / /`.split(/\s+/)
const DEVICES = ['--dev', '/dev', '--proc', '/proc']

/** With `perl`, a stage makes the layers and links. Without, bubblewrap makes the layers. */
interface Mounter {
  bwrap: string
  perl?: string
}

const isHiddenFolder = ({ path, access }: Mount) =>
  access === 'hidden' && statsOf(path)?.isDirectory() === true

function confine({ bwrap, perl }: Mounter, request: Confined): string[] {
  const { argv, network, isInit, cwd = '/', overlay, scratch } = request
  const steps: Step[] = []

  function layered(path: string, layer: string, place: string): string[] {
    for (const name of ['work', 'view']) mkdirSync(join(place, name), { recursive: true })
    if (!perl) return ['--overlay-src', path, '--overlay', layer, join(place, 'work'), path]
    steps.push([path === overlay?.path ? 'layer' : 'cache', path, layer, place])
    return ['--bind', join(place, 'view'), path]
  }

  function argumentsOf(mount: Mount, index: number): string[] {
    const { path, access, source = path, link } = mount
    const layer = path === overlay?.path ? overlay.upper : mount.layer
    if (layer) {
      const words = layered(source, layer, join(scratch, `layer-${index}`))
      return words.with(-1, path)
    }
    // It comes along with the folder around it.
    if (link) return (steps.push(['link', link, path, '']), [])
    // Bubblewrap would fail if it is gone, or leave an empty file in its place.
    if (mount.mayVanish && perl) return (steps.push(['cover', '/dev/null', path, '']), [])
    if (isHiddenFolder(mount))
      return [...(mount.isClosed ? ['--perms', '0000'] : []), '--tmpfs', path]
    if (access === 'hidden') return ['--ro-bind', '/dev/null', path]
    return [access === 'read' ? '--ro-bind-try' : '--bind', source, path]
  }

  const mounts = request.mounts.map((mount, index) => ({
    ...mount,
    words: argumentsOf(mount, index),
  }))
  const isStaged = perl && (steps.length > 0 || isInit)
  return [
    ...(network?.enter ?? []),
    ...(isStaged ? stageCommand(bwrap, perl, steps, isInit ? scratch : '') : []),
    bwrap,
    ...ISOLATION,
    // In the stage, everyone is root.
    ...(isStaged ? ['--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`] : []),
    ...(network ? [] : ['--unshare-net']),
    ...(isInit ? ['--as-pid-1'] : []),
    ...mounts.filter(({ path }) => path === '/').flatMap(({ words }) => words),
    ...DEVICES,
    ...mounts.filter(({ path }) => path !== '/').flatMap(({ words }) => words),
    // Last, because the folder may have been mounted inside one of them.
    ...mounts
      .filter((mount) => isHiddenFolder(mount) && !mount.isScratch)
      .flatMap(({ path }) => ['--remount-ro', path]),
    '--chdir',
    cwd,
    '--',
    ...argv,
  ]
}

/** Checks that each mount landed where planned: a process could swap in a link as bubblewrap starts. */
function isInForce({ movable }: Layout, [init]: number[]): boolean {
  const mounted = new Set(mountPoints(init ?? 0))
  return movable.every(({ path, inode, mayVanish }) =>
    mounted.has(path)
      ? inode === undefined || statsOf(`/proc/${init}/root${path}`)?.ino === inode
      : mayVanish && !statsOf(path),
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

/** Starts a sandbox with each kind of mount in turn, on the disk that will hold the layers. */
async function probe({ bwrap, bash }: NetworkPrograms, folder: string) {
  const attempt = async (mounter: Mounter, hasLayer: boolean) => {
    const scratch = join(folder, mounter.perl ? 'staged' : `${hasLayer}`)
    const [path, upper, file, link] = ['lower', 'upper', 'file', 'link'].map((name) =>
      join(scratch, name),
    ) as [string, string, string, string]
    for (const each of [path, upper]) mkdirSync(each, { recursive: true, mode: 0o700 })
    writeFileSync(file, '')
    symlinkSync(path, link)
    const mounts: Mount[] = [{ path, access: 'read' }]
    if (mounter.perl) mounts.push({ path: file, access: 'read', link })
    const overlay = hasLayer ? { path, upper } : undefined
    const argv = [bash, '--norc', '-c', hasLayer ? ': >"$0/new"' : ':', path]
    const [program = '', ...words] = confine(mounter, { argv, mounts, overlay, scratch })
    await promisify(execFile)(program, words, { timeout: PROBE_TIMEOUT_MS, cwd: '/', env: {} })
    return { ...mounter, canOverlay: hasLayer }
  }
  const perl = findProgram('perl', process.env)
  return attempt({ bwrap, perl }, true)
    .catch((error: unknown) => (perl ? attempt({ bwrap }, true) : Promise.reject(error)))
    .catch(() => attempt({ bwrap }, false))
    .catch((error: { stderr?: string }) => {
      const detail = error.stderr?.trim() || messageOf(error).split(' --')[0] || ''
      throw new UserError('shell:sandboxBlocked', { detail })
    })
    .finally(() => removeFolder(folder))
}

/** Confines without layers or links, which needs no probe first. */
export const bareBubblewrap = (bash: string, request: Confined): string[] =>
  confine({ bwrap: findPrograms(bash).bwrap }, request)

/** Throws a UserError that says how to get a sandbox if none can start here. */
export async function findBubblewrap(bash: string, scratch: string): Promise<Backend> {
  const programs = findPrograms(bash)
  const mounter = await probe(programs, scratch)
  return {
    hasNamespaces: true,
    canOverlay: mounter.canOverlay,
    canLink: mounter.perl !== undefined,
    isInForce,
    confine: async (request) => confine(mounter, request),
    refresh: mounter.perl ? refreshStage : undefined,
    openNetwork: (proxy, folder) => PrivateNetwork.open(programs, proxy, folder),
  }
}
