// Finds on disk what deny rules cover, for the sandbox, which knows paths and no patterns.
import { basename, dirname, join } from 'node:path'
import { ancestorsOf, nameOf } from '../../shared/files.ts'
import { UserError } from '../../shared/phrase.ts'
import { foldersAbove, isWithin, pathFrom } from '../files/paths.ts'
import { entriesIn, namesIn } from '../files/stat.ts'
import { StatCache } from '../files/stat-cache.ts'
import { IgnoredFolders } from '../folder/ignored-folders.ts'
import { holdsPackages, managedFolderOf, mayBeBuildFolder } from '../folder/kinds.ts'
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
    (name === '.git' || (holdsPackages(name) && !entersPackages)) && !pattern.includes(name)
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

/** A build must be able to write `dist/a.d.ts` under a rule for `*.d.ts`. */
async function outsideBuilds({ pattern }: Denial, paths: string[], roots: string[]) {
  const builds: string[] = []
  for (const root of roots) {
    const above = paths.flatMap((path) =>
      isWithin(root, path) ? ancestorsOf(pathFrom(root, path)) : [],
    )
    const folders = [...new Set(above)].filter(
      (folder) => mayBeBuildFolder(folder) && !pattern.includes(nameOf(folder)),
    )
    const ignored = new IgnoredFolders(root, () => folders)
    for (const folder of folders) if (await ignored.has(folder)) builds.push(join(root, folder))
  }
  return paths.filter((path) => !builds.some((build) => isWithin(build, path)))
}

function outermost(paths: Iterable<string>): string[] {
  const all = new Set(paths)
  const isInAnother = (path: string) => foldersAbove(path).some((folder) => all.has(folder))
  return [...all].filter((path) => !isInAnother(path)).sort()
}

function packagesAround(path: string, roots: string[]): string {
  const root = roots.find((each) => isWithin(each, path))
  const folder = root && managedFolderOf(pathFrom(root, path))
  return folder && holdsPackages(basename(folder)) ? join(root, folder) : path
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

interface Found {
  paths: string[]
  /** What is covered too, but would be more than a sandbox can take. */
  leftOut: string[]
}

/** It looks again only when a folder on the way has changed. */
export class DeniedSearch {
  readonly #use: 'read' | 'write' | 'search'
  #known: { key: string; disk: StatCache; found: Found } | undefined

  constructor(use: 'read' | 'write' | 'search') {
    this.#use = use
  }

  /** Leaves out the largest `optional` denials until the rest fits. Throws if it never does. */
  async find(required: Denial[], optional: Denial[], roots: string[]): Promise<Found> {
    const key = keyOf(required) + keyOf(optional)
    if (this.#known?.key === key && this.#known.disk.isCurrent()) return this.#known.found
    const disk = new StatCache()
    const needed = await this.#each(required, roots, disk)
    const wanted = (await this.#each(optional, roots, disk)).sort((a, b) => a.length - b.length)
    const fewest = () => this.#fewest([...needed, ...wanted].flat(), roots)
    const leftOut: string[][] = []
    let paths = fewest()
    while (paths.length > MAX_PATHS && wanted.length > 0) {
      leftOut.push(wanted.pop()!)
      paths = fewest()
    }
    if (paths.length > 2 * MAX_PATHS)
      throw tooMany(required.filter((_, at) => needed[at]!.length > 0))
    this.#known = { key, disk, found: { paths, leftOut: outermost(leftOut.flat()) } }
    return this.#known.found
  }

  async #each(denials: Denial[], roots: string[], disk: StatCache): Promise<string[][]> {
    const each: string[][] = []
    for (const denial of denials) {
      const paths = await find(denial, this.#use === 'search', disk)
      each.push(this.#use === 'write' ? await outsideBuilds(denial, paths, roots) : paths)
    }
    return each
  }

  #fewest(all: string[], roots: string[]): string[] {
    const paths = outermost(all)
    if (paths.length <= MAX_PATHS || this.#use !== 'search') return folded(paths, roots)
    return folded(outermost(paths.map((path) => packagesAround(path, roots))), roots)
  }
}
