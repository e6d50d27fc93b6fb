import picomatch from 'picomatch'
import { childPath, nameOf, parentPath } from '../../../shared/files.ts'
import { isWithin, pathFrom } from '../../files/paths.ts'
import type { Scope } from './queries.ts'
import { Watchdog } from './watchdog.ts'

/** An extglob, three stars in one name, or three `**`. Simpler globs are quick on any name. */
const MAY_BACKTRACK = /[?*+@!]\(|(\*[^*/]+\**){2}\*|(\*\*.*){3}/s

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

/** Judges paths from the base of a search. */
export class PathFilter {
  readonly #include: SplitGlob[]
  readonly #exclude: SplitGlob[]
  readonly #hidden: string[]
  readonly #watchdog: Watchdog | undefined

  constructor({ base, include, exclude, hidden }: Scope) {
    this.#include = include.map(split)
    this.#exclude = exclude.map(split)
    this.#hidden = hidden.filter((at) => isWithin(base, at)).map((at) => pathFrom(base, at))
    const mayBacktrack = [...include, ...exclude].some((glob) => MAY_BACKTRACK.test(glob))
    this.#watchdog = mayBacktrack ? new Watchdog() : undefined
  }

  /** Whether anything in or below the directory can match. */
  reaches(directory: string): boolean {
    const depth = directory.split('/').length
    return !this.#isHidden(directory) && this.#include.some((glob) => depth <= glob.depth)
  }

  has(path: string): boolean {
    const name = nameOf(path)
    return this.pick(parentPath(path), { files: [{ name }], names: `${name}/` }).length > 0
  }

  /** Most directories fail this, which costs next to nothing. */
  readonly mayPick = ({ names }: { names: string }): boolean =>
    this.#include.some(({ clue }) => names.includes(clue))

  /** Those files of one directory that match. `names` holds each name and a slash. */
  pick<File extends { name: string }>(
    directory: string,
    { files, names }: { files: readonly File[]; names: string },
  ): File[] {
    if (!this.mayPick({ names })) return []
    const pick = (): File[] => {
      const wanted = this.#include.filter((glob) => glob.holds(directory))
      const unwanted = this.#exclude.filter((glob) => glob.holds(directory))
      return files.filter(
        ({ name }) =>
          wanted.some((glob) => glob.names(name)) &&
          !unwanted.some((glob) => glob.names(name)) &&
          !this.#isHidden(childPath(directory, name)),
      )
    }
    return this.#watchdog?.run(pick) ?? pick()
  }

  #isHidden(path: string): boolean {
    return this.#hidden.some((at) => at === '' || `${path}/`.startsWith(`${at}/`))
  }
}
