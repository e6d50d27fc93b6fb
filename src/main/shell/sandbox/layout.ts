import { mkdirSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import { POWER_NAMES } from '../../folder/power-names.ts'
import { pathFolders } from '../environment.ts'
import { powerPaths } from '../power-paths.ts'
import { browserProfiles, credentialPaths, credentialTest } from '../protected-paths.ts'
import type { Denied, Glob } from './denied.ts'
import { gitFoldersAt, outerRepository } from './git-paths.ts'
import { hooksBeside, roomBeside } from './git-settings.ts'
import { layerHome, type LayerRequest } from './home-layers.ts'
import { isCovered, isPrivate, isWritable, Planner, type Mount } from './planner.ts'

export { mountAt, type Mount } from './planner.ts'

/** What a sandboxed process sees. Whatever no mount covers can be read. */
export interface Layout {
  /** Parents before their children. */
  mounts: Mount[]
  /** What no mount can protect: links, with their targets, and paths that must stay absent. */
  fixed: Map<string, string | null>
  /** The real paths of the credential stores that exist. */
  credentials: string[]
  /** The mounts that lie where commands can write, each with the file that it should show. */
  movable: { path: string; inode?: number; mayVanish?: boolean }[]
  /** The host's links in folders that are shown entry by entry. */
  links: string[]
  /** The repositories' config files. Git may change a copy of each. */
  settings: string[]
  /** The hook folders beside those, of which the sandbox sees a read-only copy. */
  viewedHooks: string[]
  /** Hook folders that a tool writes anew at every install. It may do so in a copy. */
  generatedHooks: string[]
  /** The working tree of which the project is only a subfolder. */
  outerTree?: string
  /** Whether a writable folder has installed files that are hard links. */
  hasSharedFiles?: boolean
  /** Whether the person's rules hide anything. */
  hasDenied: boolean
  /** What they deny writing. */
  locked: string[]
  /** The same, but not read-only, since they are too many. */
  watched: string[]
  /** Where a new file would be set aside. */
  unwritable: Glob[]
  /** False once a planned path has changed. Replacing a file, as editors do, drops the mount on it. */
  isCurrent(): boolean
}

export interface LayoutRequest {
  root: string
  /** More folders that are writable as the project is. */
  granted: string[]
  isReadOnly: boolean
  dataDir: string
  /** The app's own folders for this sandbox. */
  own: Mount[]
  /** Files of the app's that stand in for the person's, wherever one can be put. */
  standIns: Mount[]
  /** What lies in a covered folder such as /tmp, and must be readable all the same. */
  revealed: string[]
  /** Left out where the system has no mounts. */
  layers?: LayerRequest
  /** Whether a link can stand in for a file. */
  canLink?: boolean
  repositories: string[]
  sockets: string[]
  /** What grants power in subfolders. */
  power?: string[]
  denied?: Denied
  hasSharedFiles?: boolean
}

function coverSharedFolders(plan: Planner, revealed: string[]): void {
  plan.hide('/run')
  const shared = [tmpdir(), process.env.XDG_RUNTIME_DIR ?? '/run']
  for (const folder of shared) if (!plan.at(realOrSame(folder))) plan.hide(folder)
  const programs = pathFolders(process.env).filter((folder) => isAbsolute(folder))
  for (const path of [...revealed, '/run/current-system', ...programs]) plan.reveal(resolve(path))
}

/** Lets git work in a worktree, a submodule or a subfolder. Returns the working tree to protect. */
function openRepository(plan: Planner, { root, dataDir }: LayoutRequest, access: Mount['access']) {
  const outer = outerRepository(root, plan.disk)
  if (!outer) return undefined
  const { worktree, gitFolder } = outer
  // The app's own worktrees lie in its data, of which all else is hidden.
  const isOwn = dirname(dirname(worktree)) === join(dataDir, 'worktrees')
  if (worktree !== root && isOwn) plan.add({ path: worktree, access: 'read' })
  else if (worktree !== root) {
    plan.reveal(worktree)
    // Git would take the files that it cannot see for deleted, and commit that.
    if (isCovered(plan.at(worktree)) || credentialTest(dataDir)(worktree)) return undefined
    if (plan.at(worktree)?.layer) plan.add({ path: worktree, access: 'read' })
  }
  plan.add({ path: gitFolder, access })
  return worktree
}

/** Husky's `prepare` script writes `.husky/_`, and the whole install fails if it cannot. */
function isGeneratedByHusky(plan: Planner, path: string): boolean {
  if (!path.endsWith('/.husky/_') || plan.disk.resolve(dirname(path)) !== dirname(path))
    return false
  // A new worktree has none, and git does not see an empty folder.
  if (isWritable(plan.at(dirname(dirname(path))))) orUndefined(() => mkdirSync(path))
  const isIgnored = plan.disk.text(join(path, '.gitignore')).trim() === '*'
  return isIgnored || plan.disk.list(path).length === 0
}

/** Records the files, so that a change to one makes the layout out of date. */
function watchFiles(plan: Planner, folder: string): void {
  for (const name of plan.disk.list(folder)) {
    if (name.endsWith('.sample')) continue
    const path = join(folder, name)
    if (plan.disk.stat(path, true)?.isDirectory()) watchFiles(plan, path)
  }
}

function protectPower(plan: Planner, folders: string[], worktrees: string[], canLink = false) {
  const { disk } = plan
  const paths = new Set(folders.flatMap((root, at) => powerPaths(root, at ? [] : worktrees, disk)))
  const generated = [...paths].filter((path) => isGeneratedByHusky(plan, path))
  const settings = [...new Set(worktrees.flatMap((worktree) => gitFoldersAt(worktree, disk)))]
    .map((folder) => join(folder, 'config'))
    .filter((path) => isWritable(plan.at(path)) && disk.stat(path)?.isFile())
  for (const path of paths) plan.protect(path)
  const isMounted = (path: string) => plan.has(path) && plan.at(path)?.access === 'read'
  const copied = settings.filter((path) => isMounted(path) && isWritable(plan.at(dirname(path))))
  const generatedHooks = generated.filter(isMounted)
  if (!canLink) return { settings: copied, viewedHooks: [], generatedHooks }
  const isOwnFolder = (path: string) =>
    isMounted(path) && !plan.at(path)?.source && disk.stat(path)?.isDirectory()
  const viewedHooks = copied.map(hooksBeside).filter(isOwnFolder)
  for (const folder of viewedHooks) watchFiles(plan, folder)
  const hasRoom = (config: string) => {
    if (viewedHooks.includes(hooksBeside(config))) return true
    const room = roomBeside(config)
    orUndefined(() => mkdirSync(room))
    if (disk.stat(room)?.isDirectory()) plan.protect(room)
    return isOwnFolder(room)
  }
  return { settings: copied.filter(hasRoom), viewedHooks, generatedHooks }
}

function hideSocket(plan: Planner, socket: string): void {
  const path = plan.disk.stat(socket)?.isSocket() && plan.hide(socket)
  if (!path || !plan.has(path)) return
  plan.add({ path, access: 'hidden', mayVanish: !plan.at(dirname(path))?.layer })
}

function hideDenied(plan: Planner, denied: Mount[] = []): void {
  const others = plan.mounts
  for (const mount of denied) {
    const { path, source } = mount
    if (isCovered(plan.at(path)) || !plan.hide(path) || !plan.has(path)) continue
    const isClosed = !source && !others.some((other) => isWithin(path, other.path))
    plan.add({ isClosed, ...mount })
  }
}

function makeReadOnly(plan: Planner, path: string): void {
  const isThere = plan.disk.resolve(path) === path
  if (isThere && isWritable(plan.at(path))) plan.add({ path, access: 'read' })
}

/** The folders above are not pinned: no file could be renamed out of one, as `git mv` does. */
function protectBelow(plan: Planner, paths: string[] = []): void {
  for (const path of paths) {
    if (plan.disk.stat(path)?.isSymbolicLink()) plan.protect(path)
    else makeReadOnly(plan, path)
  }
}

export function planLayout(request: LayoutRequest): Layout {
  const { root, isReadOnly, dataDir, own, layers, repositories, sockets } = request
  const plan = new Planner()
  const home = realOrSame(homedir())
  for (const mount of own) plan.add(mount)
  const access = isReadOnly ? 'read' : 'write'
  const folders = [root, ...request.granted.filter((path) => plan.disk.resolve(path) === path)]
  plan.disk.stat(root)
  for (const path of folders) plan.add({ path, access })
  const links = layers ? layerHome(plan, layers, home, credentialTest(dataDir)) : []
  if (layers) coverSharedFolders(plan, [home, ...request.revealed])
  const outer = openRepository(plan, request, access)

  for (const mount of request.standIns) {
    const real = plan.disk.resolve(mount.path)
    if (real || isPrivate(plan.at(mount.path))) plan.add({ ...mount, path: real ?? mount.path })
  }
  const credentials = credentialPaths(dataDir).flatMap((path) => plan.hide(path) ?? [])
  for (const path of browserProfiles()) {
    const isHidden = plan.has(path) && plan.at(path)?.access === 'hidden'
    if (isHidden) plan.add({ path, access: 'hidden', isScratch: true })
  }
  for (const socket of sockets) hideSocket(plan, socket)
  hideDenied(plan, request.denied?.mounts)
  const { paths: locked = [], watched = [], globs = [] } = request.denied?.locked ?? {}
  protectBelow(plan, locked)
  const worktrees = [...new Set([...repositories, ...(outer ? [outer] : [])])]
  const { settings, viewedHooks, generatedHooks } = isReadOnly
    ? { settings: [], viewedHooks: [], generatedHooks: [] }
    : protectPower(plan, folders, worktrees, request.canLink)
  protectBelow(plan, request.power)

  const { mounts, fixed, disk } = plan
  const copied: string[] = [
    ...settings,
    ...settings.map(roomBeside),
    ...viewedHooks,
    ...generatedHooks,
  ]
  const isReplaced = (mount: Mount) =>
    isCovered(mount) || isPrivate(mount) || copied.includes(mount.path)
  const movable = mounts
    .filter(({ path }) => plan.at(dirname(path))?.layer ?? isWritable(plan.at(dirname(path))))
    .map((mount) => ({
      path: mount.path,
      mayVanish: mount.mayVanish,
      inode: isReplaced(mount) ? undefined : disk.inodeOf(mount.path),
    }))
  const outerTree = outer && !isWritable(plan.at(outer)) ? outer : undefined
  const isCurrent = () => disk.isCurrent()
  const git = { settings, viewedHooks, generatedHooks, outerTree }
  const hasDenied = Boolean(request.denied?.mounts.length)
  const power = folders.flatMap((base) => POWER_NAMES.map((name) => ({ base, glob: `**/${name}` })))
  const denied = { hasDenied, locked, watched, unwritable: [...globs, ...power] }
  const { hasSharedFiles } = request
  return {
    mounts,
    fixed,
    credentials,
    movable,
    links,
    hasSharedFiles,
    ...git,
    ...denied,
    isCurrent,
  }
}
