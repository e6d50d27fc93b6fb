import { accessSync, constants, statSync, type Stats } from 'node:fs'
import { basename, dirname } from 'node:path'
import { codeOf } from '../../shared/phrase.ts'
import { resolvePath, type ResolvedPath } from './paths.ts'
import { orUndefined } from './stat.ts'

/** Should the name have become a link or a pipe since it was checked, neither follow nor hang. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK

const MAX_NAME_LENGTH = 255

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'the system does not permit it',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EBUSY: 'another program has it open',
  ENOTDIR: 'a part of its path is a file, not a folder',
  ENAMETOOLONG: 'the name is too long',
}

/** A system error in plain words. Any other error is returned as it is. */
export function explained(error: unknown, verb: string, path: ResolvedPath): unknown {
  const cause = CAUSES[codeOf(error) ?? '']
  return cause ? new Error(`Cannot ${verb} ${path.display}: ${cause}.`, { cause: error }) : error
}

function kindOf(stats: Stats): string {
  if (stats.isDirectory()) return 'a folder'
  if (stats.isFIFO()) return 'a named pipe (FIFO)'
  return stats.isSocket() ? 'a socket' : 'a device'
}

/** Windows calls a path missing even where nothing could ever lie. This gives POSIX's code for it. */
function obstacleTo(missing: string): string | undefined {
  if (basename(missing).length > MAX_NAME_LENGTH) return 'ENAMETOOLONG'
  const folder = dirname(missing)
  const stats = orUndefined(() => statSync(folder))
  if (stats) return stats.isDirectory() ? undefined : 'ENOTDIR'
  return folder === missing ? undefined : obstacleTo(folder)
}

/** Undefined if nothing is there. Throws for what is not a regular file, without opening it. */
export function statRegular(path: ResolvedPath): Stats | undefined {
  try {
    const stats = statSync(path.real)
    if (stats.isFile()) return stats
    throw new Error(`${path.display} is ${kindOf(stats)}, not a regular file.`)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw explained(error, 'open', path)
    const code = process.platform === 'win32' && obstacleTo(path.real)
    if (code) throw explained(Object.assign(new Error(code), { code }), 'open', path)
    return undefined
  }
}

/** A rename would get around a read-only file's mode, and so would root. */
export function requireWritable(path: ResolvedPath, stats: Stats): void {
  if ((stats.mode & 0o222) === 0) throw new Error(`${path.display} is read-only.`)
  accessSync(path.real, constants.W_OK)
}

/** The gate judged `path`, so `requested` must still lead there. */
export function requireSamePlace(root: string, requested: string, path: ResolvedPath): void {
  if (resolvePath(root, requested).real === path.real) return
  throw new Error(`${requested} changed on disk and now leads somewhere else. Nothing was done.`)
}
