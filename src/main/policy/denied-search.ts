// Finds on disk what deny rules cover, for the sandbox, which knows paths and no patterns.
import { basename, dirname, join } from 'node:path'
import { UserError } from '../../shared/phrase.ts'
import { isWithin, pathFrom } from '../files/paths.ts'
import { entriesIn, namesIn } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { isDependencyName, managedFolderOf } from '../folder/kinds.ts'
import { Pacer } from '../folder/pacer.ts'
import { walkDirectories } from '../folder/walk.ts'
import type { Reach } from './denied-paths.ts'

/** Bubblewrap takes 9,000 arguments, and each path needs a few. */
export const MAX_PATHS = 1000
const MAX_VISITED = 200_000
const NEARLY_ALL = 0.9
const MIN_FOLDED = 10

export interface Denial {
  pattern: string
  reach: Reach
}

export const tooMany = (denials: Denial[]): UserError =>
  new UserError('project:tooManyDenied', {
    pattern: [...new Set(denials.map(({ pattern }) => pattern))].join(', '),
  })

export const keyOf = (denials: Denial[]): string =>
  JSON.stringify(denials.map(({ pattern, reach }) => [pattern, reach.base]))

/** The outermost paths that a pattern covers. */
async function find(denial: Denial, entersPackages: boolean, disk: StatCache): Promise<string[]> {
  const { pattern, reach } = denial
  if (reach.covers(reach.base)) return disk.stat(reach.base) ? [reach.base] : []
  const found: string[] = []
  let visited = 0
  // Installed packages stop working without a file such as their `cacert.pem`.
  const isSkipped = (name: string) =>
    (name === '.git' || (isDependencyName(name) && !entersPackages)) && !pattern.includes(name)
  await walkDirectories([reach.base], {
    pacer: new Pacer(),
    visit(folder) {
      if (isSkipped(basename(folder)) && folder !== reach.base) return []
      if (!reach.mayEnter(folder) || !disk.stat(folder, true)) return []
      if (++visited > MAX_VISITED || found.length > MAX_VISITED) throw tooMany([denial])
      return entriesIn(folder).flatMap((entry) => {
        const path = join(folder, entry.name)
        if (entry.isSymbolicLink()) return []
        if (!reach.covers(path)) return entry.isDirectory() ? path : []
        found.push(path)
        return []
      })
    },
  })
  return found
}

function outermost(paths: Iterable<string>): string[] {
  const all = new Set(paths)
  const isInAnother = (path: string): boolean =>
    dirname(path) !== path && (all.has(dirname(path)) || isInAnother(dirname(path)))
  return [...all].filter((path) => !isInAnother(path)).sort()
}

function packagesAround(path: string, roots: string[]): string {
  const root = roots.find((each) => isWithin(each, path))
  const folder = root && managedFolderOf(pathFrom(root, path))
  return folder && isDependencyName(basename(folder)) ? join(root, folder) : path
}

/** Takes a whole folder in place of its entries, if nearly all of them are denied. */
function folded(paths: string[], roots: string[]): string[] {
  if (paths.length <= MAX_PATHS) return paths
  const fewer = [...Map.groupBy(paths, (path) => dirname(path))].flatMap(([folder, inside]) => {
    const share = inside.length / namesIn(folder).length
    const isWhole = share === 1 || (share >= NEARLY_ALL && inside.length >= MIN_FOLDED)
    return isWhole && !roots.some((root) => isWithin(folder, root)) ? folder : inside
  })
  return fewer.some((path, at) => path !== paths[at]) ? folded(outermost(fewer), roots) : paths
}

/** It looks again only when a folder on the way has changed. */
export class DeniedSearch {
  readonly #entersPackages: boolean
  #found: { key: string; disk: StatCache; paths: string[] } | undefined

  constructor({ entersPackages }: { entersPackages: boolean }) {
    this.#entersPackages = entersPackages
  }

  /** Throws if they are more than a sandbox can take. */
  async paths(denials: Denial[], roots: string[]): Promise<string[]> {
    const key = keyOf(denials)
    if (this.#found?.key !== key || !this.#found.disk.isCurrent()) {
      const disk = new StatCache()
      const each: string[][] = []
      for (const denial of denials) each.push(await find(denial, this.#entersPackages, disk))
      let paths = outermost(each.flat())
      if (paths.length > MAX_PATHS && this.#entersPackages)
        paths = outermost(paths.map((path) => packagesAround(path, roots)))
      paths = folded(paths, roots)
      if (paths.length > 2 * MAX_PATHS)
        throw tooMany(denials.filter((_, at) => each[at]!.length > 0))
      this.#found = { key, disk, paths }
    }
    return this.#found.paths
  }
}
