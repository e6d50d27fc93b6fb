import { statSync } from 'node:fs'
import { isAbsolute, sep } from 'node:path'
import { expand } from 'brace-expansion'
import type { Effect } from '../../shared/effects.ts'
import { credentialsWithin } from '../shell/protected-paths.ts'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import type { Scope } from '../folder/search/queries.ts'
import type { Folder } from '../folder/folder.ts'
import { RESULT_CAP } from './tool.ts'

export const MAX_PATTERN_LENGTH = 4096
const MAX_ALTERNATIVES = 256
const ROOM_FOR_NOTES = 5000
const WILDCARD = /[*?[\\]|[+@!]\(/

export const WHAT_IS_SKIPPED =
  'What .gitignore lists is left out, unless the path begins with that folder.'

/** One place to search, and the globs that choose files from there. */
export interface Place {
  base: ResolvedPath
  include: string[]
}

/** The globs that one glob stands for: without braces, and relative where it begins with the folder. */
export function alternativesOf(glob: string, root: string): string[] {
  const [written = '', prefix = ''] = [glob, root + sep].map((text) => text.replaceAll(sep, '/'))
  // The folder's own name may hold characters that a glob would read as wildcards.
  const local = `${written}/`.startsWith(prefix) ? `./${written.slice(prefix.length)}` : written
  const alternatives = expand(local, { max: MAX_ALTERNATIVES + 1 })
  if (alternatives.length > MAX_ALTERNATIVES) {
    throw new Error(`The braces give more than ${MAX_ALTERNATIVES} patterns. Use a wildcard.`)
  }
  return alternatives
}

/** Models write a glob from the folder as often as from `path`. */
export function fromStart(glob: string, { display, real }: ResolvedPath): string {
  const local = glob.replace(/^\.\//, '')
  const isFromFolder = local.startsWith(`${display}/`) && kindOf(`${real}/${display}`) === 'missing'
  return isFromFolder ? local.slice(display.length + 1) : glob
}

export function kindOf(real: string): 'directory' | 'file' | 'special' | 'missing' {
  try {
    const stats = statSync(real)
    if (stats.isDirectory()) return 'directory'
    return stats.isFile() ? 'file' : 'special'
  } catch {
    return 'missing'
  }
}

function placeOf(glob: string, root: string, from: string): Place {
  const resolve = (path: string): ResolvedPath =>
    resolvePath(root, isAbsolute(path) || /^~(\/|$)/.test(path) ? path : `${from}/${path}`)
  const segments = glob.split('/')
  let fixed = segments.findIndex((segment) => WILDCARD.test(segment))
  if (fixed === -1) {
    const whole = resolve(glob)
    if (kindOf(whole.real) === 'directory') return { base: whole, include: ['**'] }
    fixed = segments.length - 1
  }
  const rest = segments.slice(fixed).filter((segment) => segment !== '' && segment !== '.')
  if (rest.includes('..')) throw new Error('".." can stand only before the first wildcard.')
  const base = resolve(
    segments
      .slice(0, fixed)
      .map((segment) => `${segment}/`)
      .join(''),
  )
  return { base, include: [[...rest, ...(glob.endsWith('/') ? ['**'] : [])].join('/')] }
}

/** Splits each glob into the real directory that it starts from and the rest. */
export function placesOf(globs: string[], root: string, from = root): Place[] {
  const places = globs.map((glob) => placeOf(glob, root, from))
  return Map.groupBy(places, ({ base }) => base.real)
    .values()
    .map((same) => ({ base: same[0]!.base, include: same.flatMap(({ include }) => include) }))
    .toArray()
}

/** Even where the globs lead elsewhere, the result tells whether `start` exists. */
export function readEffects(places: Place[], start: ResolvedPath): Effect[] {
  const bases = [...(start.isInside ? [] : [start]), ...places.map(({ base }) => base)]
  return [...new Set(bases.map(({ real }) => real))].map((path) => ({ kind: 'read', path }))
}

/** For when the search runs: the base must still be the one that was judged. */
export function scopeOf({ base, include }: Place, folder: Folder): Scope {
  if (resolvePath(folder.root, base.real).real !== base.real) {
    throw new Error(`${base.display} has become a link meanwhile. Search again.`)
  }
  const bound = base.isInside ? folder.root : base.real
  const hidden = credentialsWithin(bound, folder.appDataDir)
  return { base: base.real, include, exclude: [], hidden }
}

/** A path from the base, as the model would name it. */
export function shownPath({ display }: ResolvedPath, path: string): string {
  if (path === '') return display
  return display === '.' ? path : `${display.replace(/[\\/]$/, '')}/${path}`
}

/** The first lines that fit into a result. */
export function fitting(lines: Iterable<string>, limit: number): string[] {
  let room = RESULT_CAP - ROOM_FOR_NOTES
  return [...lines].slice(0, limit).filter((line) => (room -= line.length + 1) >= 0)
}
