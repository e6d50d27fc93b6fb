import { once } from 'node:events'
import type { DirectoryListing } from '../../../shared/files.ts'
import { repositoryOf } from '../git.ts'
import { FileSearch } from '../search/file-search.ts'
import { findFuzzy } from '../search/fuzzy.ts'
import type { GlobResult, NarrowQuery, Scope } from '../search/queries.ts'
import { trackedAmong, TrackedFiles } from '../search/tracked-files.ts'
import { ContentIndex } from './content-index.ts'
import { listDirectory } from './listing.ts'
import { LiveTree, type Watches } from './live-tree.ts'
import { Pacer } from '../pacer.ts'

/** What the index's worker can be asked. Each method takes one argument and a signal. */
export class IndexService {
  readonly tree: LiveTree
  readonly #root: string
  readonly #search: FileSearch
  readonly #contents: ContentIndex
  readonly #searches = new Set<Promise<unknown>>()
  #isCatchingUp = false
  #isBehind = false

  constructor(root: string, watches: Watches) {
    this.#root = root
    this.tree = new LiveTree(root, watches)
    this.#search = new FileSearch(root, this.tree)
    this.#contents = new ContentIndex(root, this.tree)
  }

  list(directory: string): Promise<DirectoryListing> {
    return listDirectory(this.#root, directory)
  }

  async find(query: string): Promise<string[]> {
    await this.tree.refresh()
    return findFuzzy(this.tree.below('') ?? [], query)
  }

  glob(query: Scope & { limit: number }, signal: AbortSignal): Promise<GlobResult> {
    return this.#first(this.#search.glob(query, query.limit, signal))
  }

  narrow(query: NarrowQuery): Promise<string[] | null> | null {
    return this.#contents.isWarm ? this.#first(this.#search.narrow(query)) : null
  }

  async loadTracked(base: string): Promise<void> {
    const top = repositoryOf(base)
    if (top) await TrackedFiles.of(top)
  }

  trackedAmong({ base, ignored }: { base: string; ignored: string[] }): Promise<string[]> {
    return trackedAmong(base, ignored)
  }

  doubt(): void {
    this.#contents.doubt()
  }

  /** Leaves the processors to others until the call is cancelled. */
  async rest(_: undefined, signal: AbortSignal): Promise<void> {
    await this.#first(once(signal, 'abort'))
  }

  /** Does, in the background, what the next grep would otherwise have to. Says if it can narrow one. */
  async catchUp(): Promise<boolean> {
    this.#isBehind = true
    if (this.#isCatchingUp) return this.#contents.isWarm
    this.#isCatchingUp = true
    const pacer = new Pacer(undefined, () => this.#searchesOver())
    try {
      while (this.#isBehind) {
        await pacer.pause()
        this.#isBehind = false
        await this.#contents.update(pacer)
      }
    } finally {
      this.#isCatchingUp = false
    }
    return this.#contents.isWarm
  }

  async #searchesOver(): Promise<void> {
    while (this.#searches.size > 0) await Promise.allSettled(this.#searches)
  }

  /** Catching up waits for a search. */
  async #first<T>(search: Promise<T>): Promise<T> {
    this.#searches.add(search)
    try {
      return await search
    } finally {
      this.#searches.delete(search)
    }
  }
}
