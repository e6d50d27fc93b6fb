// A relative `core.hooksPath`, such as Husky's, names another folder in each working tree. So a
// command that makes a working tree could choose what runs at the person's next commit there.
import { basename, join, relative } from 'node:path'
import { foldersAbove, isWithin } from '../../files/paths.ts'
import { StatCache } from '../../files/stat-cache.ts'
import { entriesIn, realOrSame, statsOf } from '../../files/stat.ts'
import { isInGit } from '../../folder/kinds.ts'
import { gitControlPaths } from './git-paths.ts'
import { readSmallFile } from './git-settings.ts'
import { setAside } from './new-repositories.ts'
import { isWritable, mountAt, type Mount } from './planner.ts'
import type { Reverted } from './tamper-guard.ts'

/** A link counts as a file. */
const filesAt = (path: string): string[] =>
  statsOf(path)?.isDirectory()
    ? entriesIn(path).flatMap(({ name }) => filesAt(join(path, name)))
    : [path].filter((each) => statsOf(each))

function isKnown(path: string, tree: string, knownTrees: string[]): boolean {
  const bytes = readSmallFile(realOrSame(path))
  const twinIn = (known: string) => readSmallFile(realOrSame(join(known, relative(tree, path))))
  return bytes !== undefined && knownTrees.some((known) => twinIn(known)?.equals(bytes))
}

/** A link on the way may lead to the person's own files, which must stay where they are. */
const firstLinkTo = (path: string, tree: string): string | undefined =>
  foldersAbove(path).findLast((each) => isWithin(tree, each) && statsOf(each)?.isSymbolicLink())

/** Sets aside the hooks of new working trees, but for those that an earlier one has just so. */
export function disarmNewTrees(known: string[], made: string[], mounts: Mount[]): Reverted[] {
  return made.flatMap((tree) => {
    const hooks = gitControlPaths(tree, new StatCache())
      .filter((path) => path !== tree && isWithin(tree, path) && !isInGit(relative(tree, path)))
      .flatMap(filesAt)
    const unknown = hooks
      .filter((path) => !isKnown(path, tree, known))
      .map((path) => firstLinkTo(path, tree) ?? path)
    return [...new Set(unknown)].filter((path) => isWritable(mountAt(mounts, path))).map(setAside)
  })
}

/** The settings that one working tree has for itself. */
export const ownSettingsOf = (tree: string): string[] =>
  gitControlPaths(tree, new StatCache()).filter((path) => basename(path) === 'config.worktree')
