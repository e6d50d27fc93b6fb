import { childPath, type DirectoryListing } from '../../../shared/files.ts'
import { findFuzzy } from '../search/fuzzy.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from '../search/queries.ts'
import { Searcher } from '../search/searcher.ts'
import { TextReader } from '../search/text-reader.ts'
import { UNSIGNED } from './directory.ts'
import { listDirectory } from './listing.ts'
import { LiveTree, type Watches } from './live-tree.ts'
import { Pacer } from './pacer.ts'
import { Signatures } from './signatures.ts'

/** What the index's worker can be asked. Each method takes one argument and a signal. */
export class IndexService {
  readonly tree: LiveTree
  readonly #root: string
  readonly #signatures = new Signatures()
  readonly #searcher: Searcher
  #isSigning = false
  #searches = new Set<Promise<unknown>>()

  constructor(root: string, watches: Watches) {
    this.#root = root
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
    return this.#first(this.#searcher.grep(query, signal))
  }

  /** Signs every file that has no signature, ahead of the searches that would have to. */
  async catchUp(): Promise<void> {
    await this.tree.refresh()
    if (this.#isSigning) return
    this.#isSigning = true
    await this.#signAll().finally(() => (this.#isSigning = false))
  }

  async #signAll(): Promise<void> {
    const reader = new TextReader(this.#signatures)
    const pacer = new Pacer()
    for (const { path, files } of this.tree.below('') ?? []) {
      for (const file of files) {
        if (file.signature !== UNSIGNED || this.#signatures.isFull) continue
        // A file that turns out to be unsignable is not worth reading to its end.
        const take = (): boolean => file.signature === UNSIGNED
        await reader.read(`${this.#root}/${childPath(path, file.name)}`, file, take)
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
