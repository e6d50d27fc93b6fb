import picomatch from 'picomatch'
import { nameOf, parentPath } from '../../../shared/files.ts'
import type { Scope } from './queries.ts'

/** Parentheses are ordinary in names, as in `app/(shop)/`, unless they belong to an extglob. */
const compile = (glob: string): RegExp =>
  picomatch.makeRe(/[?*+@!]\(/.test(glob) ? glob : glob.replaceAll(/(?<!\\)[()|]/g, '\\$&'), {
    dot: true,
    nobrace: true,
    nonegate: true,
    posix: true,
    windows: false,
    flags: 's',
  })

/** A glob in two halves, so that a directory is judged once and a file only by its name. */
interface SplitGlob {
  holds(directory: string): boolean
  names: (name: string) => boolean
  /** What every matching name holds, once a slash is put after it. */
  clue: string
  depth: number
}

function clueOf(nameGlob: string): string {
  if (/[\\[(]/.test(nameGlob)) return ''
  const literals = `${nameGlob}/`.split(/[^\p{L}\d_./-]/u)
  return literals.reduce((best, next) => (next.length > best.length ? next : best))
}

function split(written: string): SplitGlob {
  const glob = nameOf(written) === '**' ? `${written}/*` : written
  const parent = parentPath(glob)
  const directories = parent === '' ? null : compile(`${parent}/x`)
  const names = compile(nameOf(glob).replaceAll(/\*+/g, '*'))
  return {
    holds: (directory) => directories?.test(directory ? `${directory}/x` : 'x') ?? directory === '',
    names: (name) => names.test(name),
    clue: clueOf(nameOf(glob)),
    depth: parent.includes('**') ? Infinity : glob.split('/').length - 1,
  }
}

export class PathFilter {
  readonly #include: SplitGlob[]
  readonly #exclude: SplitGlob[]
  readonly #takesAll: boolean

  constructor({ include, exclude }: Scope) {
    this.#include = include.map(split)
    this.#exclude = exclude.map(split)
    this.#takesAll = include.includes('**') && exclude.length === 0
  }

  /** Whether anything in or below the directory can match. */
  reaches(directory: string): boolean {
    return this.#include.some(({ depth }) => directory.split('/').length <= depth)
  }

  /** The test for the names in one directory. Null if none can match. */
  namesIn(directory: string, names: string): ((name: string) => boolean) | null {
    if (this.#takesAll) return () => true
    if (!this.#include.some(({ clue }) => names.includes(clue))) return null
    const [wanted = [], unwanted = []] = [this.#include, this.#exclude].map((globs) =>
      globs.filter((glob) => glob.holds(directory)).map((glob) => glob.names),
    )
    if (wanted.length === 0) return null
    if (wanted.length === 1 && unwanted.length === 0) return wanted[0] ?? null
    return (name) => wanted.some((test) => test(name)) && !unwanted.some((test) => test(name))
  }
}
