import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import {
  basename,
  dirname,
  isAbsolute,
  join,
  posix,
  relative,
  resolve,
  sep,
  win32,
} from 'node:path'
import { orUndefined, statsOf } from './stat.ts'
import { absoluteWindowsPath } from './windows-paths.ts'

export interface ResolvedPath {
  /** Absolute, with links resolved. It may not exist yet. */
  real: string
  /** Relative with forward slashes if inside the folder, else absolute. */
  display: string
  isInside: boolean
}

const MAX_LINKS = 40
const MAX_LENGTH = 4096
const HOME = sep === '/' ? /^~(?=$|\/)/ : /^~(?=$|[\\/])/

/** Not `join`: that would cancel `link/..` by its spelling, where the system follows the link. */
const append = (folder: string, path: string) => (isAbsolute(path) ? path : folder + sep + path)

/** Like realpath, but what is missing at the end, or behind a dangling link, is kept by name. */
function followLinks(path: string, budget: { links: number }): string {
  // Asking first spares a new file's path an exception, which costs more than the rest.
  const real = existsSync(path) ? orUndefined(() => realpathSync.native(path)) : undefined
  if (real !== undefined || dirname(path) === path) return real ?? path

  const parent = followLinks(dirname(path), budget)
  const child = join(parent, basename(path))
  const stats = statsOf(child)
  if (!stats) return child
  if (!stats.isSymbolicLink()) return orUndefined(() => realpathSync.native(child)) ?? child
  if (budget.links-- === 0) throw new Error('The path leads into a loop of symbolic links.')
  return followLinks(append(parent, readlinkSync(child)), budget)
}

/** The way from `base` to `path`, with forward slashes on every platform. */
export const pathFrom = (base: string, path: string): string =>
  relative(base, path).replaceAll(sep, '/')

/** A path made absolute by its spelling alone, with `~/` for the home folder. No link is followed. */
export const absolutePath = (base: string, path: string): string =>
  resolve(base, path.replace(/^~(?=\/)/, homedir))

/** Where a path really leads. Throws for one that cannot name a file. `root` is a real path. */
export function resolvePath(root: string, requested: string): ResolvedPath {
  if (requested.includes('\0')) throw new Error('A path cannot hold a NUL character.')
  if (requested.length > MAX_LENGTH) throw new Error(`The path is over ${MAX_LENGTH} characters.`)
  const expanded = requested.replace(HOME, homedir)
  const absolute = sep === '/' ? append(root, expanded) : absoluteWindowsPath(root, expanded)
  const real = followLinks(absolute, { links: MAX_LINKS })
  const isInside = isWithin(root, real)
  const display = isInside ? pathFrom(root, real) || '.' : real
  return { real, display, isInside }
}

function identityOf(path: string): string | undefined {
  const stats = orUndefined(() => statSync(path, { bigint: true }))
  return stats && `${stats.dev}:${stats.ino}`
}

/** Most macOS volumes ignore case and Unicode form, but not all, so the disk has the last word. */
function isWithinOtherSpelling(parent: string, path: string): boolean {
  const fold = (name: string) => name.normalize().toLowerCase()
  const ancestor = path.split('/', parent.split('/').length).join('/')
  return fold(ancestor) === fold(parent) && identityOf(ancestor) === identityOf(parent)
}

/** Relative, or with an empty name, `.` or `..` in it. */
const UNTIDY = /^[^/]|^$|\/\.{0,2}(\/|$)/

/** Whether `path` is `parent` or lies under it. Both are absolute, with links resolved. */
export function isWithin(parent: string, path: string, platform = process.platform): boolean {
  // Each command compares hundreds of paths, and `relative` would tidy both every time.
  if (platform === 'linux' && !UNTIDY.test(parent) && !UNTIDY.test(path)) {
    return path.startsWith(parent) && (path === parent || path[parent.length] === '/')
  }
  const rules = platform === 'win32' ? win32 : posix
  const way = rules.relative(parent, path)
  if (way.split(rules.sep, 1)[0] !== '..' && !rules.isAbsolute(way)) return true
  return platform === 'darwin' && isWithinOtherSpelling(parent, path)
}

/** The folders that hold an absolute path, from the nearest to the root. */
export const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))]
