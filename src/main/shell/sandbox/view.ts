import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import type { Layout } from './layout.ts'
import { isPrivate, mountAt, privatePath } from './planner.ts'

/** Finds on the host the files that one conversation's sandboxed commands see. */
export class SandboxView {
  readonly temporary: string
  readonly #root: string
  readonly #layout: () => Layout | undefined

  constructor(root: string, temporary: string, layout: () => Layout | undefined) {
    this.#root = root
    this.temporary = temporary
    this.#layout = layout
  }

  /** The folders with what commands have added to the person's caches. */
  get layers(): string[] {
    return this.#layout()?.mounts.flatMap(({ layer }) => layer ?? []) ?? []
  }

  hostPath(path: string): string {
    const mount = path === this.#root ? undefined : mountAt(this.#layout()?.mounts ?? [], path)
    if (!mount?.layer) return mount?.source ? privatePath(mount, path) : path
    return existsSync(path) ? path : privatePath(mount, path)
  }

  /** What a file tool opens for an absolute path outside the project, on a system with mounts. */
  pathForFileTool(path: string, isWrite: boolean): string {
    const mount = mountAt(this.#layout()?.mounts ?? [], path)
    if (mount?.layer)
      return !isWrite && existsSync(this.hostPath(path)) ? this.hostPath(path) : path
    if (!isWithin('/tmp', path) || (mount && !(isPrivate(mount) && mount.path === '/tmp'))) {
      return path
    }
    const own = join(this.temporary, relative('/tmp', path))
    if (statsOf(own)?.isDirectory() === false) return own
    // The person may have named a file or a folder in their own /tmp.
    const [name = ''] = relative('/tmp', path).split('/')
    const theirs = join('/tmp', name)
    if (name && [this.#root, realOrSame(homedir())].some((each) => isWithin(theirs, each))) {
      return path
    }
    const isOnlyTheirs =
      name && statsOf(theirs)?.isDirectory() && !statsOf(join(this.temporary, name))
    return isOnlyTheirs || (!isWrite && !statsOf(own) && name && existsSync(path)) ? path : own
  }
}
