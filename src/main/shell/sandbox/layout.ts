import { readlinkSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import { isWithin } from '../../files/paths.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { pathFolders } from '../environment.ts'
import { credentialPaths, credentialTest } from '../protected-paths.ts'
import { gitControlPaths, outerRepository } from './git-paths.ts'
import { canBeReached } from './host-sockets.ts'

export interface Mount {
  path: string
  /** `pinned` is writable, but cannot be renamed or deleted to get at what it holds. */
  access: 'write' | 'pinned' | 'read' | 'hidden'
  /** What appears at `path`, if not the host's own. */
  source?: string
}

/** What a sandboxed process sees. Whatever no mount covers can be read. */
export interface Layout {
  /** Parents before their children. */
  mounts: Mount[]
  /** What no mount can protect: links, with their targets, and paths that must stay absent. */
  fixed: Map<string, string | null>
  /** The real paths of the credential stores that exist. */
  credentials: string[]
  /** The mounts that lie where commands can write, each with the file that it should show. */
  movable: { path: string; inode?: number }[]
  /** False once a planned path has changed. Replacing a file, as editors do, drops the mount on it. */
  isCurrent(): boolean
}

export interface LayoutRequest {
  root: string
  isReadOnly: boolean
  dataDir: string
  /** The app's own folders for this sandbox. */
  own: Mount[]
  repositories: string[]
  sockets: string[]
}

const MAX_LINKS = 8
const PROFILES = ['.profile', '.bash_profile', '.bash_login', '.bashrc', '.gitconfig', '.ssh']
const ZSH_PROFILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin']

export const mountAt = (mounts: Mount[], path: string): Mount | undefined =>
  mounts.findLast((mount) => isWithin(mount.path, path))

const isWritable = (mount: Mount | undefined) =>
  (mount?.access === 'write' || mount?.access === 'pinned') && !mount.source
const isCovered = (mount: Mount | undefined) => mount?.access === 'hidden' || Boolean(mount?.source)

class Planner {
  readonly disk = new StatCache()
  readonly fixed: Layout['fixed'] = new Map()
  readonly #mounts = new Map<string, Mount>()

  get mounts(): Mount[] {
    return [...this.#mounts.values()]
      .filter((mount) => mount.access !== 'pinned' || this.#isPinnedInWritable(mount.path))
      .sort((a, b) => a.path.length - b.path.length)
  }

  /** A pinned mount is writable, so it must go if a folder above it was later made read-only. */
  #isPinnedInWritable(path: string): boolean {
    const above = this.at(dirname(path))
    return above?.access === 'pinned' ? this.#isPinnedInWritable(above.path) : isWritable(above)
  }

  add(mount: Mount): void {
    this.#mounts.set(mount.path, mount)
  }

  at(path: string): Mount | undefined {
    return this.#mounts.get(path) ?? (path === dirname(path) ? undefined : this.at(dirname(path)))
  }

  /** Shows, read-only, something that lies in a covered folder such as /tmp. */
  reveal(path: string): void {
    const isNeeded = isCovered(this.at(path)) && !this.#mounts.has(path)
    if (isNeeded && this.disk.resolve(path)) this.add({ path, access: 'read' })
  }

  hide(path: string): string | undefined {
    const real = this.disk.resolve(path)
    if (!real || isCovered(this.at(real)) || !canBeReached(real)) return real
    this.protect(path)
    this.add({ path: real, access: 'hidden' })
    return real
  }

  /** Makes a path read-only, and keeps commands from replacing any folder or link on the way to it. */
  protect(path: string, links = 0): void {
    const parts = path.split(sep).filter(Boolean)
    let current: string = sep
    for (const [index, part] of parts.entries()) {
      const isExposed = isWritable(this.at(current))
      current = join(current, part)
      const stats = this.disk.stat(current)
      const target = stats?.isSymbolicLink() ? orUndefined(() => readlinkSync(current)) : undefined
      if (!stats || target !== undefined) {
        if (isExposed) this.fixed.set(current, target ?? null)
        if (target === undefined || links >= MAX_LINKS) return
        return this.protect(resolve(dirname(current), target, ...parts.slice(index + 1)), links + 1)
      }
      const isLast = index === parts.length - 1 || !stats.isDirectory()
      const access = this.#mounts.get(current)?.access ?? 'pinned'
      if (isExposed && access === 'pinned')
        this.add({ path: current, access: isLast ? 'read' : access })
      if (isLast) return
    }
  }
}

function coverSharedFolders(plan: Planner, home: string): void {
  plan.hide('/run')
  const shared = [tmpdir(), process.env.XDG_RUNTIME_DIR ?? '/run']
  for (const folder of shared) if (!plan.at(realOrSame(folder))) plan.hide(folder)
  const programs = pathFolders(process.env).filter((folder) => isAbsolute(folder))
  for (const path of [home, '/run/current-system', ...programs]) plan.reveal(resolve(path))
}

/** When the project is the home folder, protects the settings and programs that later run unsandboxed. */
function protectHome(plan: Planner, home: string): void {
  const settings = plan.disk.list(home).filter((name) => name.startsWith('.') && name !== '.git')
  const programs = pathFolders(process.env).filter((folder) => plan.disk.resolve(folder))
  const names = [...settings, ...PROFILES, ...ZSH_PROFILES, '.config', ...programs]
  if (process.platform === 'darwin') names.push('Library')
  for (const name of names) plan.protect(resolve(home, name))
}

/** Lets git work in a worktree, a submodule or a subfolder. Returns the working tree to protect. */
function openRepository(plan: Planner, { root, dataDir }: LayoutRequest, access: Mount['access']) {
  const outer = outerRepository(root, plan.disk)
  if (!outer) return []
  const { worktree, gitFolder } = outer
  if (worktree !== root) {
    plan.reveal(worktree)
    // Git would take the files that it cannot see for deleted, and commit that.
    if (isCovered(plan.at(worktree)) || credentialTest(dataDir)(worktree)) return []
  }
  plan.add({ path: gitFolder, access })
  return [worktree]
}

export function planLayout(request: LayoutRequest): Layout {
  const { root, isReadOnly, dataDir, own, repositories, sockets } = request
  const plan = new Planner()
  const home = realOrSame(homedir())
  for (const mount of own) plan.add(mount)
  const access = isReadOnly ? 'read' : 'write'
  plan.disk.stat(root)
  plan.add({ path: root, access })
  if (process.platform === 'linux') coverSharedFolders(plan, home)
  const outer = openRepository(plan, request, access)

  const credentials = credentialPaths(dataDir).flatMap((path) => plan.hide(path) ?? [])
  for (const socket of sockets) if (plan.disk.stat(socket)?.isSocket()) plan.hide(socket)
  if (!isReadOnly) {
    if (isWithin(root, home)) protectHome(plan, home)
    const controls = [...new Set([...repositories, ...outer])].flatMap((worktree) =>
      gitControlPaths(worktree, plan.disk),
    )
    for (const path of controls) plan.protect(path)
  }
  const { mounts, fixed, disk } = plan
  const movable = mounts
    .filter(({ path }) => isWritable(plan.at(dirname(path))))
    .map((mount) => ({
      path: mount.path,
      inode: isCovered(mount) ? undefined : disk.inodeOf(mount.path),
    }))
  return { mounts, fixed, credentials, movable, isCurrent: () => disk.isCurrent() }
}
