import { cpSync, mkdtempSync, readlinkSync, rmSync, symlinkSync, watch } from 'node:fs'
import type { FSWatcher } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { unlessGone } from '../process-tree.ts'
import { realOrSame } from '../protected-paths.ts'
import type { Layout } from './layout.ts'
import { lookAt } from './survey.ts'

/**
 * Takes back what a command did to the paths that no mount can protect. Covering a path that does
 * not exist would leave an empty file in the project, and an empty `commondir` breaks git.
 */
export class TamperGuard {
  readonly #fixed: Layout['fixed']
  readonly #quarantine: string
  readonly #watchers: FSWatcher[] = []
  #reverted: string[] = []

  constructor(layout: Layout, quarantine: string) {
    this.#fixed = layout.fixed
    this.#quarantine = quarantine
    // Nobody has reason to make this file, so it goes at once, even while a command runs on.
    for (const path of layout.fixed.keys()) {
      if (basename(path) !== 'commondir') continue
      const onChange = (_: string, name: string | null) => {
        if (name === 'commondir') this.#revert(path)
      }
      const watcher = unlessGone(() => watch(dirname(path), { persistent: false }, onChange))
      if (watcher) this.#watchers.push(watcher.on('error', () => watcher.close()))
    }
  }

  /** Call it when a command ends. Returns the paths that were put back since the last call. */
  restore(): string[] {
    for (const path of this.#fixed.keys()) this.#revert(path)
    return this.#reverted.splice(0)
  }

  dispose(): void {
    for (const watcher of this.#watchers) watcher.close()
  }

  #revert(path: string): void {
    const link = this.#fixed.get(path) ?? null
    const isThere = lookAt(path) !== undefined
    if (link === null ? !isThere : unlessGone(() => readlinkSync(path)) === link) return
    if (realOrSame(dirname(path)) !== dirname(path)) return
    // A copy is kept, in case it was the person who made it while the command ran.
    unlessGone(() => {
      const copy = join(mkdtempSync(join(this.#quarantine, 'removed-')), basename(path))
      cpSync(path, copy, { recursive: true, verbatimSymlinks: true })
    })
    unlessGone(() => {
      rmSync(path, { recursive: true, force: true })
      if (link !== null) symlinkSync(link, path)
      if (!this.#reverted.includes(path)) this.#reverted.push(path)
    })
  }
}
