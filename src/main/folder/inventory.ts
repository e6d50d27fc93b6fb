import { join } from 'node:path'
import { ancestorsOf, childPath, nameOf, parentPath } from '../../shared/files.ts'
import { Queue } from '../files/queue.ts'
import { entriesIn } from '../files/stat.ts'
import { isFolder, statAt } from './disk.ts'
import { Pacer } from './pacer.ts'
import { isEnvFile, isInGit, isInstalled, managedFolderOf, mayHoldSecrets } from './kinds.ts'
import { mayGrantPower } from './power-names.ts'
import { Subscription } from './subscription.ts'
import { outermost, walkDirectories } from './walk.ts'
import type { FolderWatcher } from './watcher.ts'

const MAX_WATCHES = 100_000
/** Inside .git and dependency folders, watches serve only to name what a command touched. */
const WATCHES_IN_ONE_MANAGED = 2000
const WATCHES_IN_ALL_MANAGED = 6000
const MAX_LISTED_IN_MANAGED = 50_000
/** A package manager must be free to replace all that is in these, so no repository there counts. */
const INSTALLED = /(^|\/)(\.git|node_modules|site-packages|__pycache__)\//i

/** Keeps the folder's directories watched, and knows where its repositories and secret files lie. */
export class Inventory {
  /** Whether an installed file was a hard link, up to the last refresh. One in each directory is tried. */
  hasSharedFiles = false
  readonly #root: string
  readonly #watcher: FolderWatcher
  readonly #subscription: Subscription
  readonly #refreshes = new Queue()
  readonly #watched = new Set<string>()
  /** The watched directories inside managed folders, each with the folder that it lies in. */
  readonly #watchedInManaged = new Map<string, string>()
  readonly #repositories = new Set<string>()
  readonly #secretFiles = new Set<string>()
  readonly #powerFolders = new Set<string>()
  readonly #ignoreFiles = new Set<string>()
  #hasWalked = false
  #isDisposed = false

  constructor(root: string, watcher: FolderWatcher) {
    this.#root = root
    this.#watcher = watcher
    this.#subscription = new Subscription(watcher)
  }

  /** The working trees outside installed packages. A deleted one may still be among them. */
  async repositories(isSynced = false): Promise<string[]> {
    if (!isSynced) await this.#watcher.sync()
    await this.refresh()
    return Array.from(this.#repositories, (path) => join(this.#root, path))
  }

  /** The subfolders, outside installed packages, that have held a name which may grant power. */
  async powerFolders(): Promise<string[]> {
    await this.#watcher.sync()
    await this.refresh()
    return Array.from(this.#powerFolders, (path) => join(this.#root, path))
  }

  /** The .env and key files, ignored by git or not. A deleted one may still be among them. */
  async secretFiles(): Promise<string[]> {
    await this.refresh()
    return Array.from(this.#secretFiles, (path) => join(this.#root, path))
  }

  /** All that has been named .gitignore. A deleted one may still be among them. */
  async ignoreFiles(): Promise<string[]> {
    await this.refresh()
    return Array.from(this.#ignoreFiles, (path) => join(this.#root, path))
  }

  /** Takes in the changes that the watcher has reported so far. */
  refresh(): Promise<void> {
    return this.#refreshes.run(async () => {
      const { paths, isComplete } = this.#subscription.take()
      const changed = new Set(isComplete && this.#hasWalked ? paths : [''])
      this.#hasWalked = true
      if (changed.size > 0) await this.#update(changed)
    })
  }

  dispose(): void {
    this.#isDisposed = true
    this.#subscription.dispose()
  }

  async #update(changed: Set<string>): Promise<void> {
    const pacer = new Pacer()
    const ordinary: string[] = []
    const managed: string[] = []
    const enqueue = (path: string) => (managedFolderOf(path) ? managed : ordinary).push(path)
    await this.#forgetRemoved(changed, pacer)
    for (const path of outermost(changed)) {
      const stats = statAt(this.#root, path)
      if (stats !== 'absent') this.#note(path)
      if (isFolder(stats)) enqueue(path)
      else this.#noteIfShared(path)
      if (pacer.isDue) await pacer.pause()
    }
    await walkDirectories(ordinary, {
      pacer,
      watch: (batch) => {
        for (const path of batch) if (this.#watched.size < MAX_WATCHES) this.#watched.add(path)
        this.#subscription.watch(batch.filter((path) => this.#watched.has(path)))
      },
      visit: (path) => {
        const below = this.#watched.has(path) ? this.#list(path) : []
        if (!managedFolderOf(`${path}/`)) return below
        for (const directory of below) managed.push(directory)
        return []
      },
    })
    // Last, so that they take no watch that the person's own directories need.
    await this.#walkManaged(managed, pacer)
  }

  async #walkManaged(start: string[], pacer: Pacer): Promise<void> {
    const watched = this.#watchedInManaged
    const counts = new Map<string, number>()
    for (const folder of watched.values()) counts.set(folder, (counts.get(folder) ?? 0) + 1)
    const watch = (path: string): void => {
      if (watched.size >= WATCHES_IN_ALL_MANAGED || watched.has(path)) return
      const folder = managedFolderOf(path)!
      const count = counts.get(folder) ?? 0
      if (count >= WATCHES_IN_ONE_MANAGED || this.#watcher.isExhausted) return
      counts.set(folder, count + 1)
      watched.set(path, folder)
      this.#subscription.watch([path])
    }
    let listed = 0
    const list = (path: string) => (listed++ < MAX_LISTED_IN_MANAGED ? this.#list(path) : [])
    const walk = (paths: string[], visit: typeof list) =>
      walkDirectories(paths, { pacer, watch: (batch) => batch.forEach(watch), visit })
    // Where a repository would count comes first, since the limits may be reached.
    const installed: string[] = []
    const putOffInstalled = (paths: string[]) =>
      paths.filter((path) => !(INSTALLED.test(`${path}/`) && installed.push(path)))
    await walk(putOffInstalled(start), (path) => putOffInstalled(list(path)))
    await walk(installed, list)
    if (!this.#watcher.isExhausted) return
    this.#subscription.unwatch(watched.keys())
    watched.clear()
  }

  /** Notes what a directory holds, and gives its subdirectories. */
  #list(directory: string): string[] {
    if (this.#isDisposed) return []
    const entries = entriesIn(join(this.#root, directory))
    const file = entries.find((entry) => entry.isFile())
    if (file) this.#noteIfShared(childPath(directory, file.name))
    return entries.flatMap((entry) => {
      const path = childPath(directory, entry.name)
      this.#note(path)
      return entry.isDirectory() ? path : []
    })
  }

  #noteIfShared(path: string): void {
    if (this.hasSharedFiles || process.platform !== 'linux' || !isInstalled(path)) return
    const stats = statAt(this.#root, path)
    this.hasSharedFiles = typeof stats === 'object' && stats.isFile() && stats.nlink > 1
  }

  #note(path: string): void {
    const name = nameOf(path)
    if (name === '.git' && !INSTALLED.test(path)) this.#repositories.add(parentPath(path))
    if (name === '.gitignore') this.#ignoreFiles.add(path)
    if (mayGrantPower(name) && path !== name && !managedFolderOf(path) && !INSTALLED.test(path)) {
      this.#powerFolders.add(parentPath(path))
    }
    if (!mayHoldSecrets(name) || isInGit(path)) return
    // The key files of dependencies are test data, and there can be thousands.
    if (isEnvFile(name) || !managedFolderOf(path)) this.#secretFiles.add(path)
  }

  async #forgetRemoved(changed: Set<string>, pacer: Pacer): Promise<void> {
    const isKnown = (path: string) =>
      this.#watched.has(path) || this.#watchedInManaged.has(path) || this.#secretFiles.has(path)
    if (!changed.values().some(isKnown)) return
    for (const known of [this.#watched, this.#watchedInManaged, this.#secretFiles]) {
      for (const path of known.keys()) {
        const mayBeGone = ['', ...ancestorsOf(path), path].some((part) => changed.has(part))
        if (mayBeGone && statAt(this.#root, path) === 'absent') {
          known.delete(path)
          this.#subscription.unwatch([path])
        }
        if (pacer.isDue) await pacer.pause()
      }
    }
  }
}
