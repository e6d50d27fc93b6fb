// A name that grants power may appear in any subfolder, where no mount can wait for it.
import { basename, dirname, join } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { identityOf } from '../../files/stamp.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import { POWER_NAMES } from '../../folder/power-names.ts'
import { setAside } from './new-repositories.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import type { Reverted } from './tamper-guard.ts'

/**
 * A file that was only moved is known by its identity. One that the person's editor replaced is
 * known by its place: its name in that very folder, and not in a new one of the same name.
 */
export type PowerPaths = [path: string, identity: string, place: string][]

export const identified = (paths: string[]): PowerPaths =>
  paths.flatMap((path): PowerPaths => {
    const [stats, folder] = [statsOf(path), statsOf(dirname(path))]
    if (!stats || !folder) return []
    return [[path, identityOf(stats), `${identityOf(folder)} ${basename(path)}`]]
  })

/** What grants power directly in these folders. A link on the way stands for all behind it. */
export function powerPathsAt(folders: string[]): PowerPaths {
  const found = new Set<string>()
  for (const folder of folders.filter((each) => realOrSame(each) === each)) {
    for (const name of POWER_NAMES) {
      const whole = join(folder, name)
      found.add(statsOf(dirname(whole))?.isSymbolicLink() ? dirname(whole) : whole)
    }
  }
  return identified([...found])
}

export const isWorktree = (folder: string): boolean => statsOf(join(folder, '.git')) !== undefined

/** A working tree that a command made, as by a clone, keeps the files that it came with. */
export function outsideNewTrees(paths: PowerPaths, before: string[], after: string[]): PowerPaths {
  const made = after.filter((tree) => !before.includes(tree) && isWorktree(tree))
  return paths.filter(([path]) => !made.some((tree) => isWithin(tree, path)))
}

export function setAsideNew(known: PowerPaths, now: PowerPaths, mounts: Mount[]): Reverted[] {
  const seen = new Set(known.flat())
  return now
    .filter(([, identity, place]) => !seen.has(place) && !seen.has(identity))
    .filter(([path]) => isWritable(mountAt(mounts, dirname(path))))
    .map(([path]) => setAside(path))
}
