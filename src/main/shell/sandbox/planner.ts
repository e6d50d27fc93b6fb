import { readlinkSync } from 'node:fs'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { orUndefined } from '../../files/stat.ts'
import { canBeReached } from './host-sockets.ts'

export interface Mount {
  path: string
  /** `pinned` is writable, but cannot be renamed or deleted to get at what it holds. */
  access: 'write' | 'pinned' | 'read' | 'hidden'
  /** What appears at `path`, if not the host's own. */
  source?: string
  /** A private folder that takes every change. What it lacks shows through from the host. */
  layer?: string
  /** A link on the host that stands in for the file. Only a backend that `canLink` is given one. */
  link?: string
  /** A hidden folder that cannot be entered. Git would take an empty one's files for deleted. */
  isClosed?: boolean
  /** A hidden folder in which programs may write. That is gone with the sandbox. */
  isScratch?: boolean
  /** A hidden socket, which its program may remove at any moment. */
  mayVanish?: boolean
}

const MAX_LINKS = 8

export const mountAt = (mounts: Mount[], path: string): Mount | undefined =>
  mounts.findLast((mount) => isWithin(mount.path, path))

/** Whether changes there go to a folder of the app's, and never to the host's own. */
export const isPrivate = (mount: Mount | undefined): boolean =>
  mount?.access === 'write' && Boolean(mount.source ?? mount.layer)

/** Whether commands change the host's own files there. */
export const isWritable = (mount: Mount | undefined): boolean =>
  (mount?.access === 'write' || mount?.access === 'pinned') && !isPrivate(mount)

export const isCovered = (mount: Mount | undefined): boolean =>
  mount?.access === 'hidden' || Boolean(mount?.source)

/** Where the private version of a path under this mount lies, or would lie. */
export const privatePath = (mount: Mount, path: string): string =>
  join(mount.layer ?? mount.source ?? mount.path, relative(mount.path, path))

/** Collects mounts, and remembers all that it read from the disk to plan them. */
export class Planner {
  readonly disk = new StatCache()
  /** What no mount can protect: links, with their targets, and paths that must stay absent. */
  readonly fixed = new Map<string, string | null>()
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

  has = (path: string): boolean => this.#mounts.has(path)

  at(path: string): Mount | undefined {
    return this.#mounts.get(path) ?? (path === dirname(path) ? undefined : this.at(dirname(path)))
  }

  /** Shows, read-only, something that lies in a covered folder such as /tmp. */
  reveal(path: string): void {
    const isNeeded = isCovered(this.at(path)) && !this.#mounts.has(path)
    if (isNeeded && this.disk.resolve(path)) this.add({ path, access: 'read' })
  }

  /** Takes something out of the layer that it lies in: it is then the host's own, and read-only. */
  unlayer(path: string): void {
    const real = this.disk.resolve(path)
    if (real && this.at(real)?.layer) this.add({ path: real, access: 'read' })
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
