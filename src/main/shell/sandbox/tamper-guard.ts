import { randomUUID } from 'node:crypto'
import { readlinkSync, renameSync, symlinkSync, watch, type FSWatcher } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { orUndefined, realOrSame, statsOf } from '../../files/stat.ts'
import type { Layout } from './layout.ts'

export interface Reverted {
  path: string
  movedTo?: string
  /** A rule denies writing it. Without `movedTo`, it is still as the command left it. */
  isDenied?: boolean
  /** For a repository's config: the settings that were not kept, or why none was. */
  settings?: string[]
  problem?: string
}

/**
 * Takes back what a command did to the paths that no mount can protect. Covering a path that does
 * not exist would leave an empty file in the project, and an empty `commondir` breaks git.
 */
export class TamperGuard {
  readonly #fixed: Layout['fixed']
  readonly #quarantine: string
  readonly #watchers: FSWatcher[] = []
  readonly #reverted = new Map<string, Reverted>()

  constructor(layout: Layout, quarantine: string) {
    this.#fixed = layout.fixed
    this.#quarantine = quarantine
    // `commondir` redirects git to another config, so a new one is removed even mid-command.
    for (const path of layout.fixed.keys()) {
      if (basename(path) !== 'commondir') continue
      const onChange = (_: string, name: string | null) => {
        if (name === 'commondir') this.#revert(path)
      }
      const watcher = orUndefined(() => watch(dirname(path), { persistent: false }, onChange))
      if (watcher) this.#watchers.push(watcher.on('error', () => watcher.close()))
    }
  }

  /** Call it when a command ends. Returns the paths that were put back since the last call. */
  restore(): Reverted[] {
    for (const path of this.#fixed.keys()) this.#revert(path)
    const reverted = [...this.#reverted.values()]
    this.#reverted.clear()
    return reverted
  }

  dispose(): void {
    for (const watcher of this.#watchers) watcher.close()
  }

  #revert(path: string): void {
    const link = this.#fixed.get(path) ?? null
    const isThere = statsOf(path) !== undefined
    if (link === null ? !isThere : orUndefined(() => readlinkSync(path)) === link) return
    if (realOrSame(dirname(path)) !== dirname(path)) return
    const movedTo = isThere ? this.#moveAway(path) : undefined
    if (link !== null) orUndefined(() => symlinkSync(link, path))
    this.#reverted.set(path, { path, movedTo })
  }

  /** Never deleted, since it may be the person who made it while the command ran. */
  #moveAway(path: string): string | undefined {
    const name = `${basename(path)}.blocked-${randomUUID().slice(0, 8)}`
    // The first place may be on another disk.
    return [this.#quarantine, dirname(path)]
      .map((folder) => join(folder, name))
      .find((target) => {
        orUndefined(() => renameSync(path, target))
        return statsOf(target) !== undefined
      })
  }
}
