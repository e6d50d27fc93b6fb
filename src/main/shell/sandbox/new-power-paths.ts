// A name that grants power may appear in any subfolder, where no mount can wait for it.
import { dirname, join } from 'node:path'
import { isWithin } from '../../files/paths.ts'
import { identityOf } from '../../files/stamp.ts'
import { realOrSame, statsOf } from '../../files/stat.ts'
import { POWER_NAMES } from '../../folder/power-names.ts'
import { setAside } from './new-repositories.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import type { Reverted } from './tamper-guard.ts'

/** Each path with the identity of its file, by which one that was only moved is known. */
export type PowerPaths = [path: string, identity: string][]

/** What grants power directly in these folders. A link on the way stands for all behind it. */
export function powerPathsAt(folders: string[]): PowerPaths {
  const found = new Map<string, string>()
  for (const folder of folders.filter((each) => realOrSame(each) === each)) {
    for (const name of POWER_NAMES) {
      const whole = join(folder, name)
      const path = statsOf(dirname(whole))?.isSymbolicLink() ? dirname(whole) : whole
      const stats = statsOf(path)
      if (stats) found.set(path, identityOf(stats))
    }
  }
  return [...found]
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
    .filter(([path, identity]) => !seen.has(path) && !seen.has(identity))
    .filter(([path]) => isWritable(mountAt(mounts, path)))
    .map(([path]) => setAside(path))
}
