import { type Dirent, opendirSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, parse, resolve } from 'node:path'
import picomatch from 'picomatch'
import { statsOf } from '../../files/stat.ts'
import { resolvePath } from '../../files/paths.ts'
import { asProgramsOpen, fromGitBash } from '../../files/windows-spellings.ts'
import { unquote, type Word } from './words.ts'

/** Matching slows steeply with each star. */
const MAX_STARS = 8

/** Limits how long reading the disk may take. Once `isCut`, counts are lower bounds. */
export class Budget {
  isCut = false
  readonly #deadline: number
  #minEntries: number

  /** The first `minEntries` entries are read however busy the machine is. */
  constructor(milliseconds: number, minEntries: number) {
    this.#minEntries = minEntries
    this.#deadline = performance.now() + milliseconds
  }

  spend(): boolean {
    this.isCut ||= --this.#minEntries < 0 && performance.now() > this.#deadline
    return !this.isCut
  }
}

/** A count, not a time, so that a verdict does not depend on how busy the machine is. */
export const judgingBudget = (): Budget => new Budget(0, 3000)

/** Even to look at a path on another computer makes Windows connect and log in there. */
export const isOnOtherShare = (text: string, cwd: string | null): boolean =>
  process.platform === 'win32' &&
  /^[\\/]{2}(?![?.][\\/][a-z]:)[^\\/]+[\\/]+[^\\/]/i.test(text) &&
  parse(resolve(text)).root.toLowerCase() !== parse(cwd ?? '').root.toLowerCase()

/** Null for a relative path in a directory that is not known, and for one on another share. */
export function pathOf(text: string, cwd: string | null): string | null {
  if ((cwd === null && !isAbsolute(text)) || isOnOtherShare(text, cwd)) return null
  return resolve(cwd ?? '', asProgramsOpen(fromGitBash(text)))
}

/** Deleting a link leaves its target alone, so the last name is followed only on request. */
export function realPathOf(path: string, followsLast: boolean): string {
  try {
    if (followsLast) return resolvePath(path, path).real
    return join(resolvePath(path, dirname(path)).real, basename(path))
  } catch {
    return path
  }
}

export function* entriesOf(directory: string, budget: Budget): Generator<Dirent> {
  try {
    using listing = opendirSync(directory)
    for (let entry; budget.spend() && (entry = listing.readSync());) yield entry
  } catch {
    // What is not a readable folder has no entries for the command either.
  }
}

/** Matches one name as bash does: a leading dot must be spelt out. */
export function nameMatcher(pattern: string, isLoose = false): (name: string) => boolean {
  const options = { nobrace: true, noextglob: true, nonegate: true, posix: true, windows: false }
  const matches = picomatch(
    pattern.replace(/\\[^]|[()|+]/g, (s) => s.padStart(2, '\\')),
    { ...options, dot: isLoose, nocase: isLoose },
  )
  return (name) => matches(name)
}

function matchGlob(pattern: string, cwd: string, budget: Budget, isLoose?: boolean): string[] {
  const { root } = parse(pattern)
  let paths = [resolve(cwd, root)]
  for (const segment of pattern.slice(root.length).split('/').filter(Boolean)) {
    if (!/[*?[]/.test(segment) || segment.length > 255) {
      paths = paths.map((path) => join(path, unquote(segment)))
      continue
    }
    const matches = nameMatcher(segment, isLoose)
    paths = paths.flatMap((path) =>
      Array.from(entriesOf(path, budget), ({ name }) => name)
        .filter(matches)
        .map((name) => join(path, name)),
    )
  }
  return /[*?]$/.test(pattern) ? paths : paths.filter((path) => statsOf(path))
}

/** The absolute paths that a word names now. Null where that cannot be known. */
export function pathsOf(word: Word, cwd: string | null, budget: Budget): string[] | null {
  const path = word.isKnown ? pathOf(word.text, cwd) : null
  if (path === null) return null
  if (!word.glob) return [path]
  if (word.glob.split('*').length > MAX_STARS) return null
  const matches = matchGlob(
    asProgramsOpen(fromGitBash(word.glob)),
    cwd ?? path,
    budget,
    word.isLoose,
  )
  if (!word.glob.endsWith('/')) return matches
  return matches.filter((match) => !statsOf(match)?.isFile())
}

/** Everything at and under these paths, nearest first, without following links. */
export function* walk(
  paths: readonly string[],
  budget: Budget,
  isSkipped: (name: string) => boolean = () => false,
): Generator<{ path: string; isFolder: boolean }> {
  const folders: string[] = []
  for (const path of paths) {
    const stats = budget.spend() ? statsOf(path) : undefined
    if (!stats) continue
    yield { path, isFolder: stats.isDirectory() }
    if (stats.isDirectory() && !isSkipped(basename(path))) folders.push(path)
  }
  for (const folder of folders) {
    if (budget.isCut) return
    for (const entry of entriesOf(folder, budget)) {
      const path = join(folder, entry.name)
      yield { path, isFolder: entry.isDirectory() }
      if (entry.isDirectory() && !isSkipped(entry.name)) folders.push(path)
    }
  }
}
