import { childPath, type DirectoryListing } from '../../../shared/files.ts'
import type { Lull } from '../lull.ts'
import { findFuzzy } from '../search/fuzzy.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from '../search/queries.ts'
import { Searcher } from '../search/searcher.ts'
import { TextReader } from '../search/text-reader.ts'
import { UNSIGNED } from './directory.ts'
import { listDirectory } from './listing.ts'
import { LiveTree, type Watches } from './live-tree.ts'
import { Pacer } from './pacer.ts'
import { Signatures } from './signatures.ts'

/** The least time between two looks at every file for changes that raised no event. */
const SWEEP_MS = 30_000
/** Up to this many files, that look is cheap enough to take before every grep. */
const FEW_FILES = 5000

/** What the index's worker can be asked. Each method takes one argument and a signal. */
export class IndexService {
  readonly tree: LiveTree
  readonly #root: string
  readonly #lull: Lull
  readonly #signatures = new Signatures()
  readonly #searcher: Searcher
  readonly #searches = new Set<Promise<unknown>>()
  #isSigning = false
  #sweptAt = performance.now()
  #isSweepDue = false

  constructor(root: string, lull: Lull, watches: Watches) {
    this.#root = root
    this.#lull = lull
    this.tree = new LiveTree(root, watches, this.#signatures)
    this.#searcher = new Searcher(root, this.tree, this.#signatures)
  }

  list(directory: string): Promise<DirectoryListing> {
    return listDirectory(this.#root, directory)
  }

  async find(query: string): Promise<string[]> {
    await this.tree.refresh()
    return findFuzzy(this.tree.below('') ?? [], query)
  }

  glob(query: Scope & { limit: number }, signal: AbortSignal): Promise<GlobResult> {
    return this.#first(this.#searcher.glob(query, query.limit, signal))
  }

  grep(query: GrepQuery, signal: AbortSignal): Promise<GrepResult> {
    this.#isSweepDue ||= performance.now() - this.#sweptAt > SWEEP_MS
    return this.#first(this.#sweepIfSmall().then(() => this.#searcher.grep(query, signal)))
  }

  /**
   * Signs every file that has no signature, ahead of the searches that would have to. Now and then
   * it also looks for what no watcher sees, such as a write through a memory map.
   */
  async catchUp(): Promise<void> {
    await this.tree.refresh()
    if (this.#isSigning) return
    this.#isSigning = true
    await this.#signAll().finally(() => (this.#isSigning = false))
  }

  async #sweepIfSmall(): Promise<void> {
    await this.tree.refresh()
    const directories = this.tree.below('') ?? []
    if (directories.reduce((sum, { files }) => sum + files.length, 0) > FEW_FILES) return
    for (const directory of directories) {
      for (const file of directory.files) {
        const path = childPath(directory.path, file.name)
        if (this.#signatures.hasChanged(file, `${this.#root}/${path}`))
          this.tree.noteChanges([path])
      }
    }
  }

  async #signAll(): Promise<void> {
    const isSweep = this.#isSweepDue
    if (isSweep) this.#sweptAt = performance.now()
    this.#isSweepDue = false
    const reader = new TextReader(this.#signatures)
    const pacer = new Pacer(undefined, () => this.#lull.wait())
    for (const directory of this.tree.below('') ?? []) {
      for (const file of directory.files) {
        const isDue =
          file.signature === UNSIGNED ? !this.#signatures.isFull : isSweep && file.signature >= 0
        if (!isDue) continue
        const path = childPath(directory.path, file.name)
        const absolute = `${this.#root}/${path}`
        // A file that turns out to be unsignable is not worth reading to its end.
        const take = (): boolean => file.signature === UNSIGNED
        if (file.signature === UNSIGNED) await reader.read(absolute, file, take)
        else if (!this.#signatures.isCurrent(file, absolute)) this.tree.noteChanges([path])
        if (pacer.isDue) await pacer.pause()
        while (this.#searches.size > 0) await Promise.allSettled(this.#searches)
      }
    }
  }

  /** Signing waits for a search. */
  async #first<T>(search: Promise<T>): Promise<T> {
    this.#searches.add(search)
    try {
      return await search
    } finally {
      this.#searches.delete(search)
    }
  }
}
