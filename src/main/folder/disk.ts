import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs'
import { basename } from 'node:path'
import { ancestorsOf, nameOf, parentPath } from '../../shared/files.ts'
import { codeOf } from '../../shared/phrase.ts'
import { identityOf } from '../files/stamp.ts'
import { decodeName, onDisk } from '../files/raw-names.ts'

/** A socket, pipe or device counts as `absent`. Of a `hidden` path nothing can be learned. */
export type StatResult = Stats | 'absent' | 'hidden'

const IS_CASE_SENSITIVE = process.platform === 'linux'

/** Trusts that the path's ancestors are real folders and that its name is spelled as on disk. */
export function statListed(root: string, path: string): StatResult {
  try {
    const stats = lstatSync(onDisk(root, path), { throwIfNoEntry: false })
    return stats && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())
      ? stats
      : 'absent'
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? 'absent' : 'hidden'
  }
}

/** After `mv a A` on macOS or Windows, `a` still answers. */
function isSpelledAsOnDisk(root: string, path: string, stats: Stats): boolean {
  if (IS_CASE_SENSITIVE || !path) return true
  try {
    if (!stats.isSymbolicLink()) {
      return basename(realpathSync.native(onDisk(root, path))) === nameOf(path)
    }
  } catch {
    // The listing can still tell.
  }
  return listNames(root, parentPath(path))?.includes(nameOf(path)) ?? true
}

/** What lies at a path. Nothing lies beyond a link. */
export function statAt(root: string, path: string): StatResult {
  let stats: Stats | undefined
  for (const part of [...ancestorsOf(path), path]) {
    if (stats && !stats.isDirectory()) return 'absent'
    const found = statListed(root, part)
    if (typeof found === 'string') return found
    if (!isSpelledAsOnDisk(root, part, found)) return 'absent'
    stats = found
  }
  return stats!
}

export const isFolder = (found: StatResult): found is Stats =>
  typeof found !== 'string' && found.isDirectory()

/** Null if the folder cannot be read. */
export function listNames(root: string, folder: string): string[] | null {
  try {
    return readdirSync(onDisk(root, folder), 'buffer').map(decodeName)
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? [] : null
  }
}

export const modeOf = (stats: Stats): number => (stats.isSymbolicLink() ? 0 : stats.mode & 0o7777)

export const inodeOf = (stats: Stats): string | undefined =>
  stats.nlink > 1 ? identityOf(stats) : undefined
