import { statSync } from 'node:fs'
import { join } from 'node:path'
import { childPath } from '../../../shared/files.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { orUndefined, realOrSame } from '../../files/stat.ts'
import { areMany } from '../index/content-index.ts'
import { type FileGroup, walk } from '../index/directory.ts'
import { testOf } from '../index/grams.ts'
import { inheritedRules } from '../index/ignore-rules.ts'
import type { LiveTree } from '../index/live-tree.ts'
import { Pacer } from '../pacer.ts'
import { PathFilter } from './path-filter.ts'
import type { GlobResult, NarrowQuery, Scope } from './queries.ts'

/** Beyond this, ripgrep's own walk is about as quick, and it stops once the result is full. */
const MAX_CANDIDATES = 1000

/** Chooses files by their names, or by their filters: from the tree where it covers the base. */
export class FileSearch {
  readonly #root: string
  readonly #tree: LiveTree

  constructor(root: string, tree: LiveTree) {
    this.#root = root
    this.#tree = tree
  }

  async glob(scope: Scope, limit: number, signal: AbortSignal): Promise<GlobResult> {
    const filter = new PathFilter(scope)
    const pacer = new Pacer(signal)
    const result: GlobResult = { paths: [], total: 0 }
    const add = (directory: string, group: FileGroup): void => {
      for (const { name, isLink } of filter.pick(directory, group)) {
        if (isLink && !this.#leadsToFileIn(scope, join(scope.base, directory, name))) continue
        if (result.total++ < limit) result.paths.push(childPath(directory, name))
      }
    }
    const groups = await this.#below(scope.base)
    if (groups) {
      for (const group of groups.filter(filter.mayPick)) {
        add(pathIn(groups, group), group)
        if (pacer.isDue) await pacer.pause()
      }
      return result
    }
    const { rules } = await inheritedRules(scope.base)
    for await (const group of walk(scope.base, rules, (path) => filter.reaches(path))) {
      add(group.path, group)
      if (pacer.isDue) await pacer.pause()
    }
    return result
  }

  /** The files that may hold what is needed. Null if choosing them would not pay. */
  async narrow(query: NarrowQuery): Promise<string[] | null> {
    const groups = await this.#below(query.base)
    if (!groups || !areMany(groups)) return null
    const filter = new PathFilter(query)
    const mayHold = testOf(query.need)
    const candidates: string[] = []
    for (const group of groups) {
      const files = group.files.filter((file) =>
        file.filter ? mayHold(file.filter) : !file.isLink,
      )
      if (files.length === 0) continue
      const directory = pathIn(groups, group)
      for (const { name } of filter.pick(directory, { files, names: group.names })) {
        if (candidates.push(childPath(directory, name)) > MAX_CANDIDATES) return null
      }
    }
    return candidates
  }

  async #below(base: string): Promise<readonly FileGroup[] | null> {
    if (!isWithin(this.#root, base)) return null
    // Of an ignored folder the tree holds only what git tracks, and whoever names it wants it all.
    if (base !== this.#root && (await inheritedRules(base, this.#root)).isIgnored) return null
    await this.#tree.refresh()
    return this.#tree.below(pathFrom(this.#root, base))
  }

  #leadsToFileIn({ base, hidden }: Scope, link: string): boolean {
    if (!orUndefined(() => statSync(link))?.isFile()) return false
    const real = realOrSame(link)
    const bound = isWithin(this.#root, base) ? this.#root : base
    return isWithin(bound, real) && !hidden.some((each) => isWithin(each, real))
  }
}

/** A directory's path from the first of them, which holds the others. */
const pathIn = ([start]: readonly FileGroup[], { path }: FileGroup): string =>
  start!.path === '' ? path : path.slice(start!.path.length + 1)
