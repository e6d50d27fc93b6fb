import { rmSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { statsOf } from '../../files/stat.ts'
import { FolderWatcher } from '../../folder/watcher.ts'

const SKIPPED = new Set(['.git', 'node_modules', '__pycache__', 'site-packages'])
const MAX_FOLDERS = 100_000
const MAX_CHANGES = 20_000
const FOLDERS_AT_ONCE = 64

/** Knows every git repository in a folder, without walking the folder before each command. */
export class Repositories {
  readonly #root: string
  readonly #scratch: string
  readonly #watcher: FolderWatcher
  readonly #watched = new Map<string, () => void>()
  readonly #found = new Set<string>()
  /** Relative paths to look at again. The empty one is the whole folder. */
  #changed = new Set([''])
  #updating: Promise<void> = Promise.resolve()
  #isDisposed = false

  constructor(root: string, scratch: string) {
    this.#scratch = scratch
    this.#root = root
    this.#watcher = new FolderWatcher(root, scratch)
    this.#watcher.subscribe((path) => {
      this.#changed.add(path === null || this.#changed.size > MAX_CHANGES ? '' : path)
    })
  }

  /** The working trees, as of now. One that has been deleted may still be among them. */
  async list(): Promise<string[]> {
    await this.#watcher.sync()
    await (this.#updating = this.#updating.then(() => this.#update()))
    return [...this.#found].map((folder) => join(this.#root, folder))
  }

  dispose(): void {
    this.#isDisposed = true
    this.#watcher.dispose()
    rmSync(this.#scratch, { recursive: true, force: true })
  }

  async #update(): Promise<void> {
    const changed = this.#changed.has('') ? [''] : [...this.#changed]
    this.#changed = new Set()
    const folders: string[] = []
    for (const path of changed) {
      const name = posix.basename(path)
      if (name === '.git') this.#found.add(path.slice(0, -'/.git'.length))
      if (this.#watched.has(path)) this.#forget(path)
      if (!SKIPPED.has(name) && statsOf(join(this.#root, path))?.isDirectory()) folders.push(path)
    }
    // Breadth first, so that the limit cuts off only what lies deepest.
    for (let next = 0; next < folders.length;) {
      const batch = folders.slice(next, next + FOLDERS_AT_ONCE)
      next += batch.length
      for (const children of await Promise.all(batch.map((folder) => this.#visit(folder)))) {
        for (const child of children) folders.push(child)
      }
    }
  }

  async #visit(folder: string): Promise<string[]> {
    if (this.#isDisposed || this.#watched.has(folder) || this.#watched.size >= MAX_FOLDERS)
      return []
    this.#watched.set(folder, this.#watcher.watch(folder))
    const entries = await readdir(join(this.#root, folder), { withFileTypes: true }).catch(() => [])
    if (entries.some(({ name }) => name === '.git')) this.#found.add(folder)
    return entries
      .filter((entry) => entry.isDirectory() && !SKIPPED.has(entry.name))
      .map(({ name }) => posix.join(folder, name))
  }

  #forget(folder: string): void {
    const prefix = folder && `${folder}/`
    for (const [path, unwatch] of this.#watched) {
      if (path !== folder && !path.startsWith(prefix)) continue
      unwatch()
      this.#watched.delete(path)
    }
  }
}
