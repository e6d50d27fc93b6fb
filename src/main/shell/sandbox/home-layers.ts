// The person's caches and environments, at their usual paths. Commands see all of them, and what
// they add stays in the project's private layer, where no program of the person's looks.
import { hash } from 'node:crypto'
import { readFileSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import { pathFolders, type Environment } from '../environment.ts'
import { isCovered, isPrivate, isWritable, privatePath, type Planner } from './planner.ts'

export interface LayerRequest {
  /** Holds the project's private folders. */
  store: string
  canOverlay: boolean
  /** The person's variables, which may move a tool's folder. */
  environment: Environment
  /** More folders of tools. Where there are no overlays, each is replaced by its `copy`. */
  caches: { path: string; copy?: string }[]
}

/** Each entry of a folder that is shown one by one costs a mount. */
const MAX_ENTRIES = 1000
/** A name such as OUT_DIR may be of the person's own work, where a write must fail or be real. */
const TOOL_VARIABLE =
  /^(?!PROJECT|WORKSPACE|GIT_|JAVA_).*(CACHE|STORE|_HOME|CONFIG|_ENVS|BROWSERS)(_?DIRS?|_FOLDER|_PATH)?$/i

/** Node and Yarn keep compiled scripts in the host's /tmp, which commands otherwise do not see. */
const TEMPORARY_CACHES = ['/tmp/node-compile-cache', `/tmp/v8-compile-cache-${process.getuid?.()}`]
/** It is empty in every sandbox, so their layers can be mounted there. */
const OWN_FOLDER = '/run'

/** By convention a tool's own folder in the home begins with a dot. The rest is the person's work. */
export const isToolName = (name: string): boolean =>
  name === 'go' || (name.startsWith('.') && name !== '.git')

export function mountPoints(pid: number | 'self'): string[] {
  const table = orUndefined(() => readFileSync(`/proc/${pid}/mountinfo`, 'utf8')) ?? ''
  const unescape = (path = '') =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
  return table.split('\n').map((line) => unescape(line.split(' ')[4]))
}

class HomeLayers {
  /** The links in folders that are shown entry by entry. */
  readonly links: string[] = []
  readonly #plan: Planner
  readonly #request: LayerRequest
  readonly #home: string
  readonly #isSecret: (path: string) => boolean
  readonly #mountPoints = mountPoints('self')

  constructor(plan: Planner, request: LayerRequest, home: string, isSecret: Secrecy) {
    this.#plan = plan
    this.#request = request
    this.#home = home
    this.#isSecret = isSecret
  }

  shareAll(): void {
    const plan = this.#plan
    const home = this.#home
    if (!plan.has(home) && !isWritable(plan.at(home)) && home !== '/') this.#share(home)
    const entries = plan.disk.list(home).filter(isToolName)
    const { environment, caches } = this.#request
    const named = Object.entries(environment)
      .filter(([name, value]) => TOOL_VARIABLE.test(name) && isAbsolute(value))
      .map(([, value]) => value)
    // A tool's folder may be a link to another disk, or lie in a home that is the project.
    for (const path of entries) this.#shareTool(join(home, path), true)
    for (const path of [...named, ...caches.map((cache) => cache.path)]) this.#shareTool(path)
    if (!this.#request.canOverlay || plan.disk.resolve(OWN_FOLDER) !== OWN_FOLDER) return
    for (const path of TEMPORARY_CACHES) this.#shareTemporary(path)
  }

  /** A link leads to the layer, since a command could not remove a mount from its /tmp. */
  #shareTemporary(source: string): void {
    const plan = this.#plan
    const [around, stats] = [plan.at(source), plan.disk.stat(source)]
    if (around?.path !== dirname(source) || !isPrivate(around)) return
    const [path, link] = [join(OWN_FOLDER, basename(source)), privatePath(around, source)]
    // Anyone can write in the host's /tmp.
    if (stats?.isDirectory() && stats.uid === process.getuid?.()) {
      plan.add({ path, access: 'write', source, layer: this.#layerOf(source) })
      orUndefined(() => symlinkSync(path, link))
    } else orUndefined(() => readlinkSync(link) === path && unlinkSync(link))
  }

  #layerOf = (folder: string): string =>
    join(this.#request.store, 'layers', hash('sha256', folder).slice(0, 16))

  #shareTool(path: string, isOfHome = false): void {
    const plan = this.#plan
    const real = plan.disk.resolve(path)
    const stats = real ? plan.disk.stat(real) : undefined
    if (!real || !stats?.isDirectory() || stats.uid !== process.getuid?.()) return
    if (isWithin(real, this.#home) || /^\/(proc|sys|dev|run)(\/|$)/.test(real)) return
    const around = plan.at(real)
    const isInProject = isWritable(around) && !(isOfHome && real === path)
    const isTaken = around?.path === real && around.access !== 'read'
    const holdsProject = plan.mounts.some((each) => isWritable(each) && isWithin(real, each.path))
    if (!around?.layer && !isInProject && !isTaken && !holdsProject) this.#share(real)
  }

  #share(folder: string): void {
    const plan = this.#plan
    const { canOverlay, caches } = this.#request
    if (folder !== this.#home && this.#isSecret(folder)) return
    const own = this.#layerOf(folder)
    const copy = caches.find(({ path }) => realOrSame(path) === folder)?.copy
    const holds = (path: string) => path.startsWith(`${folder}/`)
    // The kernel lays no overlay over a folder that has a mount in it.
    if (canOverlay && !this.#mountPoints.some(holds)) {
      if (folder !== this.#home) return plan.add({ path: folder, access: 'write', layer: own })
      this.#showEntries(folder, { layer: own })
    } else if (copy && !canOverlay) {
      plan.add({ path: folder, access: 'write', source: copy })
    } else if (canOverlay || folder === this.#home || caches.some(({ path }) => holds(path))) {
      this.#showEntries(folder, { source: `${own}-entries` })
    }
  }

  /** New entries can be made in the folder. Of the old ones, only tools' folders can be changed. */
  #showEntries(folder: string, own: { layer: string } | { source: string }): void {
    const plan = this.#plan
    const names = plan.disk.list(folder)
    if (names.length > MAX_ENTRIES) return
    plan.add({ path: folder, access: 'write', ...own })
    for (const name of names) {
      const path = join(folder, name)
      const stats = plan.disk.stat(path)
      if (!stats || plan.has(path)) continue
      const isOfTool = stats.isDirectory() && (folder !== this.#home || isToolName(name))
      if (stats.isSymbolicLink()) {
        if ('source' in own) this.links.push(path)
      } else if (!isOfTool || 'source' in own) {
        plan.add({ path, access: 'read' })
        if (isOfTool) this.#share(path)
      }
    }
  }
}

type Secrecy = (realPath: string) => boolean

/** A program planted on PATH could stand in for one that a rule allows, and so could its library. */
function keepPrograms(plan: Planner, environment: Environment): void {
  for (const folder of pathFolders(environment).filter((path) => isAbsolute(path))) {
    const prefix = dirname(folder)
    const isInstallation = basename(prefix) !== '.local' && plan.disk.stat(join(prefix, 'lib'))
    if (!isWritable(plan.at(folder))) plan.unlayer(folder)
    if (isInstallation && !isCovered(plan.at(prefix))) plan.unlayer(join(prefix, 'lib'))
  }
}

/** Returns the links that the private folders must repeat. */
export function layerHome(plan: Planner, request: LayerRequest, home: string, isSecret: Secrecy) {
  const layers = new HomeLayers(plan, request, home, isSecret)
  layers.shareAll()
  keepPrograms(plan, request.environment)
  return layers.links
}
