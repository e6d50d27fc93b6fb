import { realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { ancestorsOf, childPath } from '../../../shared/files.ts'
import { type FileEntry, type FileGroup, LINK, UNSIGNED, walk } from '../index/directory.ts'
import { inheritedRules } from '../index/ignore-rules.ts'
import type { LiveTree } from '../index/live-tree.ts'
import { Pacer } from '../index/pacer.ts'
import type { Signatures } from '../index/signatures.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { Matcher } from './matcher.ts'
import { PathFilter } from './path-filter.ts'
import type { GlobResult, GrepQuery, GrepResult, Scope } from './queries.ts'
import { type Passage, TextReader } from './text-reader.ts'
import { Watchdog } from './watchdog.ts'

/** Signing is slower than searching: past this many characters, it is left to the background. */
const SIGNED_PER_SEARCH = 32 * 1024 * 1024

/** Files that are in scope, with their directory's path from the base. */
interface Selection extends Omit<FileGroup, 'names'> {
  isIndexed: boolean
}

/** The real path of a plain file. */
function realFileOf(path: string): string | null {
  try {
    return statSync(path).isFile() ? realpathSync.native(path) : null
  } catch {
    return null
  }
}

/** Answers glob and grep: from the index where it covers the base, else from the disk. */
export class Searcher {
  readonly #root: string
  readonly #tree: LiveTree
  readonly #signatures: Signatures
  readonly #watchdog = new Watchdog()
  readonly #idleReaders: TextReader[] = []

  constructor(root: string, tree: LiveTree, signatures: Signatures) {
    this.#root = root
    this.#tree = tree
    this.#signatures = signatures
  }

  async glob(scope: Scope, limit: number, signal: AbortSignal): Promise<GlobResult> {
    const result: GlobResult = { paths: [], total: 0 }
    for await (const { path, files } of this.#select(scope, () => true, signal)) {
      for (const { name, signature } of files) {
        if (signature === LINK && !this.#staysInScope(join(scope.base, path, name), scope)) continue
        if (result.total++ < limit) result.paths.push(childPath(path, name))
      }
    }
    return result
  }

  async grep(query: GrepQuery, signal: AbortSignal): Promise<GrepResult> {
    const matcher = new Matcher(query, this.#watchdog)
    const reader = this.#idleReaders.pop() ?? new TextReader(this.#signatures)
    const sieve = this.#signatures.sieve(matcher.pattern.need)
    const pacer = new Pacer(signal)
    const unreadable: string[] = []
    let signed = 0
    const search = async (path: string, entry: FileEntry | null) => {
      const isUnsigned = entry?.signature === UNSIGNED
      const skipsSigning = isUnsigned && signed > SIGNED_PER_SEARCH
      const absolute = path === '' ? query.base : `${query.base}/${path}`
      const take = async (passage: Passage): Promise<boolean> => {
        if (isUnsigned) signed += passage.text.length
        matcher.add(path, passage)
        if (pacer.isDue) await pacer.pause()
        return matcher.wantsMoreOf(path)
      }
      const outcome = await reader.read(absolute, skipsSigning ? null : entry, take, sieve)
      if (outcome === 'unreadable') unreadable.push(path)
      if (pacer.isDue) await pacer.pause()
      return outcome
    }

    let isBinary = false
    if (realFileOf(query.base) === null) {
      for await (const { path, files, isIndexed } of this.#select(
        query,
        sieve.isCandidate,
        signal,
      )) {
        for (const file of files) {
          if (!matcher.isFull) await search(childPath(path, file.name), isIndexed ? file : null)
        }
        if (matcher.isFull) break
      }
    } else isBinary = (await search('', null)) === 'binary'
    matcher.flush()
    this.#idleReaders[0] = reader

    // A directory may have become a link while the search was under way.
    const matches = Map.groupBy(matcher.matches.slice(0, query.limit), ({ path }) => path)
      .entries()
      .flatMap(([path, found]) => (this.#staysInScope(join(query.base, path), query) ? found : []))
      .toArray()
    return { matches, hasMore: matcher.isFull, isBinary, unreadable, tooSlow: matcher.tooSlow }
  }

  #staysInScope(path: string, { base, hidden }: Scope): boolean {
    const real = realFileOf(path)
    if (real === path) return true
    const bound = isWithin(this.#root, base) ? this.#root : base
    return real !== null && isWithin(bound, real) && !hidden.some((each) => isWithin(each, real))
  }

  async *#select(
    scope: Scope,
    isWanted: (file: FileEntry) => boolean,
    signal: AbortSignal,
  ): AsyncGenerator<Selection> {
    const filter = new PathFilter(scope)
    const pacer = new Pacer(signal)
    const hidden = new Set(scope.hidden.map((path) => pathFrom(scope.base, path)))
    const pick = (path: string, { files, names }: FileGroup): FileEntry[] => {
      const matches = filter.namesIn(path, names)
      if (!matches) return []
      if (hidden.size > 0 && [path, ...ancestorsOf(path)].some((at) => hidden.has(at))) return []
      const picked = files.filter((file) => isWanted(file) && matches(file.name))
      return picked.filter(({ name }) => hidden.size === 0 || !hidden.has(childPath(path, name)))
    }

    const isInside = isWithin(this.#root, scope.base)
    const start = pathFrom(this.#root, scope.base)
    if (isInside) await this.#tree.refresh()
    const indexed = isInside ? this.#tree.below(start) : null
    for (const directory of indexed ?? []) {
      const path = start === '' ? directory.path : directory.path.slice(start.length + 1)
      const files = pick(path, directory)
      if (files.length > 0) yield { path, files, isIndexed: true }
      if (pacer.isDue) await pacer.pause()
    }
    if (indexed) return

    const { rules } = await inheritedRules(scope.base)
    const shouldEnter = (path: string): boolean => filter.reaches(path) && !hidden.has(path)
    for await (const directory of walk(scope.base, rules, shouldEnter)) {
      yield { path: directory.path, files: pick(directory.path, directory), isIndexed: false }
      if (pacer.isDue) await pacer.pause()
    }
  }
}
