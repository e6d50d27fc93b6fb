// What a deny rule's pattern covers. Patterns match as in .gitignore, but ignore case, as many disks do.
import { dirname, join, sep } from 'node:path'
import ignore from 'ignore'
import picomatch from 'picomatch'
import { isWithin, pathFrom } from '../files/paths.ts'
import { realOrSame, statsOf } from '../files/stat.ts'
import { expandHome } from './command/words.ts'

/** One reading of a pattern: it covers some of what lies in `base`. */
export interface Reach {
  base: string
  /** From `base` on, without any exceptions. */
  glob: string
  covers(realPath: string): boolean
  /** Whether something that it covers can lie in this folder, which is `base` or lies below it. */
  mayEnter(folder: string): boolean
}

const OPTIONS = { dot: true, nocase: true, nonegate: true, windows: false }
const IS_ABSOLUTE = /^([a-z]:)?\//i
const HAS_WILDCARD = /[*?[{(\\]/

const matchers = new Map<string, (path: string) => boolean>()

function matcherOf(glob: string): (path: string) => boolean {
  // A name may well hold brackets, as `app/(admin)/[id]` does, so they count both ways.
  const spellings = [glob, glob.replace(/\\[^]|[()[\]{}|+@!]/g, (text) => text.padStart(2, '\\'))]
  const globs = spellings.flatMap((each) => [each, `${each}/**`])
  if (!matchers.has(glob)) matchers.set(glob, picomatch(globs, OPTIONS))
  return matchers.get(glob)!
}

function reachFrom(base: string, names: string[]): Reach {
  const glob = names.join('/').normalize() || '**'
  const deep = names.findIndex((name) => name.includes('**') || /^[^}]*\{[^}]*$/.test(name))
  return {
    base,
    glob,
    mayEnter(folder) {
      const way = pathFrom(base, folder).normalize().split('/').filter(Boolean)
      if (deep < 0 && way.length >= names.length) return false
      const leading = deep < 0 ? way : way.slice(0, deep)
      return leading.every((name, at) => matcherOf(names[at]!.normalize())(name))
    },
    covers: (path) =>
      isWithin(base, path) &&
      (path === base ? glob === '**' : matcherOf(glob)(pathFrom(base, path).normalize())),
  }
}

/** As spelt, and from where its fixed beginning really leads, since paths come with links resolved. */
function readings(base: string, glob: string): Reach[] {
  const names = glob.split('/').filter(Boolean)
  const wild = names.findIndex((name) => HAS_WILDCARD.test(name))
  const fixed = wild < 0 ? names.length : wild
  const spelt = join(base, ...names.slice(0, fixed))
  const real = realOrSame(spelt)
  const linked = real === spelt ? [] : [reachFrom(real, names.slice(fixed))]
  return [reachFrom(base, names), ...linked]
}

/** Further lines begin with `!`, and take back part of the first as they do in .gitignore. */
function withExceptions(lines: string[], roots: readonly string[]): Reach[] {
  const anchored = lines.map((line) => line.replace(/^(!?)(\.|[a-z]:)\//i, '$1/'))
  const rules = ignore({ allowRelativePaths: true }).add(anchored)
  return reachesOf(lines[0]!, roots).map((reach) => {
    const isLinked = !roots.includes(reach.base) && dirname(reach.base) !== reach.base
    const isKept = (path: string) =>
      rules.ignores(pathFrom(reach.base, path) + (statsOf(path)?.isDirectory() ? '/' : ''))
    const covers = (path: string) => path !== reach.base && reach.covers(path) && isKept(path)
    return isLinked ? reach : { ...reach, covers }
  })
}

/** `roots` are the project's folders. A leading slash may mean one of them, or the top of the disk. */
export function reachesOf(pattern: string, roots: readonly string[]): Reach[] {
  if (pattern.includes('\n!')) return withExceptions(pattern.split('\n'), roots)
  const typed = expandHome(pattern.trim())
  // On Windows a backslash parts folders, unless it escapes a bracket.
  const glob = sep === '/' ? typed : typed.replace(/\\(?![[\]{}()])/g, '/')
  const top = IS_ABSOLUTE.exec(glob)?.[0]
  const isAnchored = /\/./.test(glob)
  const inProject = isAnchored ? glob.replace(/^\.\//, '') : `**/${glob}`
  return [
    ...roots.flatMap((root) => readings(root, inProject)),
    ...(top ? readings(top, glob.slice(top.length)) : []),
  ]
}

export const isDeniedPath = (pattern: string, path: string, roots: readonly string[]): boolean =>
  reachesOf(pattern, roots).some((reach) => reach.covers(path))
