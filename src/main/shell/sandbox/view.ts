import { existsSync } from 'node:fs'
import type { Layout } from './layout.ts'
import { mountAt, privatePath } from './planner.ts'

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

  hostPath(path: string): string {
    const mount = path === this.#root ? undefined : mountAt(this.#layout()?.mounts ?? [], path)
    if (!mount?.layer) return mount?.source ? privatePath(mount, path) : path
    return existsSync(path) ? path : privatePath(mount, path)
  }
}
