import { childPath, type DirectoryListing } from '../../../shared/files.ts'
import { pathFrom } from '../../files/paths.ts'
import { findFuzzy } from '../search/fuzzy.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from '../search/queries.ts'
import { Searcher } from '../search/searcher.ts'
import { TextReader } from '../search/text-reader.ts'
import { UNSIGNED } from './directory.ts'
import { listDirectory } from './listing.ts'
import { LiveTree, type Watches } from './live-tree.ts'
import { Pacer } from './pacer.ts'
import { Signatures } from './signatures.ts'
import { Sweeper } from './sweeper.ts'

/** Other people's programs may write unseen at any time, so a grep this late is followed by a sweep. */
const TRUSTED_MS = 30_000

/** What the index's worker can be asked. Each method takes one argument and a signal. */
export class IndexService {
  readonly tree: LiveTree
  readonly #root: string
  readonly #signatures = new Signatures()
  readonly #searcher: Searcher
  readonly #searches = new Set<Promise<unknown>>()
  readonly #sweeper: Sweeper
  #isCatchingUp = false
  #isBehind = false
  #hasGrepped = false
  #doubtedAt = performance.now()

  constructor(root: string, watches: Watches) {
    this.#root = root
    this.tree = new LiveTree(root, watches, this.#signatures)
    this.#searcher = new Searcher(root, this.tree, this.#signatures)
    this.#sweeper = new Sweeper(root, this.tree, this.#signatures)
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

  async grep(query: GrepQuery, signal: AbortSignal): Promise<GrepResult> {
    this.#hasGrepped = true
    const swept = this.#sweeper.sweep(pathFrom(this.#root, query.base), new Pacer(signal))
    const result = await this.#first(swept.then(() => this.#searcher.grep(query, signal)))
    // A failure comes again with the next search, which reports it.
    if (performance.now() - this.#doubtedAt > TRUSTED_MS) this.doubt().catch(() => {})
    return result
  }

  /** Files may have changed without an event. Where grep is in use, the look for them starts soon. */
  async doubt(): Promise<void> {
    this.#doubtedAt = performance.now()
    this.#sweeper.doubt()
    if (this.#hasGrepped) await this.catchUp()
  }

  /** Does, in the background, what the next grep would otherwise have to. */
  async catchUp(): Promise<void> {
    this.#isBehind = true
    if (this.#isCatchingUp) return
    this.#isCatchingUp = true
    const pacer = new Pacer(undefined, () => this.#searchesOver())
    try {
      while (this.#isBehind) {
        await pacer.pause()
        this.#isBehind = false
        if (this.#hasGrepped) await this.#sweeper.sweep('', pacer)
        await this.#signAll(pacer)
      }
    } finally {
      this.#isCatchingUp = false
    }
  }

  async #signAll(pacer: Pacer): Promise<void> {
    await this.tree.refresh()
    const reader = new TextReader(this.#signatures)
    // No file stays open while the agent works, which may want to replace it.
    const withinFile = new Pacer(undefined, () => this.#searchesOver())
    for (const directory of this.tree.below('') ?? []) {
      for (const file of directory.files) {
        if (file.signature !== UNSIGNED || this.#signatures.isFull) continue
        const take = async (): Promise<boolean> => {
          if (withinFile.isDue) await withinFile.pause()
          // A file that turns out to be unsignable is not worth reading to its end.
          return file.signature === UNSIGNED
        }
        await reader.read(`${this.#root}/${childPath(directory.path, file.name)}`, file, take)
        if (pacer.isDue) await pacer.pause()
      }
    }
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
