import { join } from 'node:path'
import { childPath, nameOf, parentPath } from '../../../shared/files.ts'
import { statsOf } from '../../files/stat.ts'
import { walkDirectories } from '../walk.ts'
import { TrackedFiles } from '../search/tracked-files.ts'
import { isCurrent } from './content-index.ts'
import { type FileEntry, namesOf, readDirectory } from './directory.ts'
import { IgnoreRules, inheritedRules } from './ignore-rules.ts'
import { Pacer } from '../pacer.ts'

export interface Watches {
  /** Resolves once each is watched. */
  watch(directories: string[]): Promise<void>
  unwatch(directories: string[]): Promise<void>
}

interface Directory {
  readonly path: string
  inherited: IgnoreRules
  ignoreText: string
  files: FileEntry[]
  names: string
  children: Map<string, Directory>
}

interface Visit {
  directory: Directory
  /** Anything below may have changed without an event of its own. */
  isDeep: boolean
}

const newDirectory = (path: string): Directory => ({
  path,
  inherited: IgnoreRules.none,
  ignoreText: '',
  files: [],
  names: '',
  children: new Map(),
})

/** The folder's files that are not ignored, brought up to date from the watcher's events. */
export class LiveTree {
  readonly #root: string
  readonly #watches: Watches
  readonly #top = newDirectory('')
  /** The names that changed, by their directory. */
  #changed = new Map<string, Set<string>>()
  #lastBelow: Directory[] | undefined
  #isLost = true
  #inheritedSource = ''
  #refreshing: Promise<void> = Promise.resolve()

  constructor(root: string, watches: Watches) {
    this.#root = root
    this.#watches = watches
  }

  /** Null means that anything may have changed. */
  noteChanges(paths: readonly string[] | null): void {
    if (paths === null || paths.includes('')) this.#isLost = true
    for (const path of paths ?? []) {
      const names = this.#changed.get(parentPath(path)) ?? new Set()
      this.#changed.set(parentPath(path), names.add(nameOf(path)))
    }
  }

  /** Resolves once every change noted so far is in the tree. */
  refresh(): Promise<void> {
    const update = (): Promise<void> => this.#update()
    return (this.#refreshing = this.#refreshing.then(update, update))
  }

  /** The directory at `path` and all below it, in order. Null if the tree has no such directory. */
  below(path: string): readonly Directory[] | null {
    const start = this.#find(path)
    if (!start) return null
    if (this.#lastBelow?.[0] === start) return this.#lastBelow
    const found: Directory[] = []
    const collect = (directory: Directory): void => {
      found.push(directory)
      directory.children.forEach(collect)
    }
    collect(start)
    return (this.#lastBelow = found)
  }

  #find(path: string): Directory | undefined {
    return path === '' ? this.#top : this.#find(parentPath(path))?.children.get(nameOf(path))
  }

  async #update(): Promise<void> {
    const changed = this.#changed
    const wasLost = this.#isLost
    this.#changed = new Map()
    this.#isLost = false
    try {
      // These rules lie in .git and above the folder, where nothing is watched.
      const { rules } = await inheritedRules(this.#root)
      const source = `${rules.source}\0${await TrackedFiles.version(this.#root)}`
      const isDeep = wasLost || source !== this.#inheritedSource || this.#hasHardLink(changed)
      this.#top.inherited = rules
      this.#inheritedSource = source
      if (isDeep) return await this.#visitAll({ directory: this.#top, isDeep }, changed)
      for (const path of [...changed.keys()].sort()) {
        const directory = changed.has(path) && this.#find(path)
        if (directory) await this.#visitAll({ directory, isDeep: false }, changed)
      }
    } catch (error) {
      this.#isLost = true
      throw error
    }
  }

  /** A write through one name of a file raises no event for its other names. */
  #hasHardLink(changed: Map<string, Set<string>>): boolean {
    const isShared = (path: string): boolean => {
      const stats = statsOf(join(this.#root, path))
      return stats !== undefined && stats.isFile() && stats.nlink > 1
    }
    return changed
      .entries()
      .some(([path, names]) => names.values().some((name) => isShared(childPath(path, name))))
  }

  #visitAll(first: Visit, changed: Map<string, Set<string>>): Promise<void> {
    return walkDirectories([first], {
      pacer: new Pacer(),
      watch: (visits) => {
        const unsure = visits.filter(({ isDeep }) => isDeep).map(({ directory }) => directory.path)
        return unsure.length > 0 && this.#watches.watch(unsure)
      },
      visit: (visit) => {
        const names = changed.get(visit.directory.path)
        changed.delete(visit.directory.path)
        return this.#visit(visit, names)
      },
    })
  }

  /** Lists one directory again, and returns the subdirectories that need the same. */
  async #visit({ directory, isDeep }: Visit, changedNames?: Set<string>): Promise<Visit[]> {
    const absolute = join(this.#root, directory.path)
    const content = await readDirectory(absolute, directory.inherited)
    const isUnchanged = (file: FileEntry): boolean =>
      !changedNames?.has(file.name) && (!isDeep || isCurrent(file, join(absolute, file.name)))
    directory.files = this.#merge(directory.files, content.files, isUnchanged)
    directory.names = namesOf(directory.files)

    const areAllUnsure = isDeep || content.ignoreText !== directory.ignoreText
    directory.ignoreText = content.ignoreText
    const former = directory.children
    directory.children = new Map()
    this.#lastBelow = undefined
    const visits: Visit[] = []
    for (const name of content.subdirectories) {
      const known = former.get(name)
      const child = known ?? newDirectory(childPath(directory.path, name))
      former.delete(name)
      directory.children.set(name, child)
      if (known && !areAllUnsure && !changedNames?.has(name)) continue
      child.inherited = content.rules.enter(name)
      visits.push({ directory: child, isDeep: true })
    }
    for (const gone of former.values()) this.#drop(gone)
    return visits
  }

  /** The new list, holding the old entries, and so the filters, of files that are unchanged. */
  #merge(
    old: FileEntry[],
    listed: FileEntry[],
    isUnchanged: (file: FileEntry) => boolean,
  ): FileEntry[] {
    let at = 0
    for (const file of old) {
      while (at < listed.length && listed[at]!.name < file.name) at++
      const twin = listed[at]
      if (twin?.name === file.name && twin.isLink === file.isLink && isUnchanged(file))
        listed[at] = file
    }
    return listed
  }

  #drop(directory: Directory): void {
    void this.#watches.unwatch([directory.path])
    for (const child of directory.children.values()) this.#drop(child)
  }
}
