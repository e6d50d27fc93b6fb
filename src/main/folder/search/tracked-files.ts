// Git ignores no file that it tracks, whatever the ignore files say.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { isWithin, pathFrom } from '../../files/paths.ts'
import { stampOf } from '../../files/stamp.ts'
import { orUndefined, statsOf } from '../../files/stat.ts'
import { git, repositoryOf } from '../git.ts'

/** In a worktree or submodule, `.git` is a file that points to the real directory. */
export function gitDirectoryOf(top: string): string {
  const entry = join(top, '.git')
  const text = statsOf(entry)?.isFile() ? orUndefined(() => readFileSync(entry, 'utf8')) : ''
  return resolve(top, /^gitdir: (.*)/.exec(text ?? '')?.[1] ?? '.git')
}

/** The files in one repository's index. */
export class TrackedFiles {
  static readonly #known = new Map<string, TrackedFiles>()
  readonly #top: string
  /** What each ignored path was found to hold, so that a change to it can be noticed. */
  readonly #asked = new Map<string, string>()
  #sorted: string[] = []
  #stamp = ''
  #loading: Promise<void> | undefined
  #version = 0

  private constructor(top: string) {
    this.#top = top
  }

  static async of(top: string): Promise<TrackedFiles> {
    const files = this.#known.get(top) ?? new TrackedFiles(top)
    this.#known.set(top, files)
    await files.#refresh()
    return files
  }

  /** Grows whenever an answer that `at` gave, in or around `root`, no longer holds. */
  static async version(root: string): Promise<number> {
    let sum = 0
    for (const top of this.#known.keys()) {
      if (isWithin(root, top) || isWithin(top, root)) sum += (await this.of(top)).#version
    }
    return sum
  }

  /** The tracked files that are at this path from the top, or below it. */
  at(path: string): string[] {
    if (path === '') return this.#sorted.filter(Boolean)
    const found = this.#sorted.slice(this.#rank(`${path}/`), this.#rank(`${path}0`))
    if (this.#sorted[this.#rank(path)] === path) found.push(path)
    this.#asked.set(path, found.join('\0'))
    return found
  }

  #rank(path: string): number {
    let [low, high] = [0, this.#sorted.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (this.#sorted[middle]! < path) low = middle + 1
      else high = middle
    }
    return low
  }

  async #refresh(): Promise<void> {
    const stats = statsOf(join(gitDirectoryOf(this.#top), 'index'))
    const stamp = stats ? stampOf(stats) : ''
    if (stamp !== this.#stamp) this.#loading = this.#load((this.#stamp = stamp))
    await this.#loading
  }

  async #load(stamp: string): Promise<void> {
    // Without git, only the ignore files count.
    const listed = await git(this.#top, ['ls-files', '-z']).catch(() => '')
    if (stamp !== this.#stamp) return this.#loading
    this.#sorted = listed.split('\0').sort()
    const isOutdated = ([path, found]: [string, string]) => this.at(path).join('\0') !== found
    this.#version += [...this.#asked].filter(isOutdated).length
  }
}

async function plainFilesAt(top: string, paths: string[]): Promise<string[]> {
  const tracked = await TrackedFiles.of(top)
  const found: string[][] = []
  for (const path of paths.flatMap((each) => tracked.at(each)).map((each) => join(top, each))) {
    const stats = statsOf(path)
    if (stats?.isFile()) found.push([path])
    else if (stats?.isDirectory() && existsSync(join(path, '.git')))
      found.push(await plainFilesAt(path, ['']))
  }
  return found.flat()
}

/** The plain files that git tracks at or below these ignored paths. All are from `base`. */
export async function trackedAmong(base: string, ignored: Iterable<string>): Promise<string[]> {
  const found: string[][] = []
  for (const [directory, paths] of Map.groupBy(
    [...ignored].map((path) => join(base, path)),
    dirname,
  )) {
    const top = repositoryOf(directory)
    if (top)
      found.push(
        await plainFilesAt(
          top,
          paths.map((path) => pathFrom(top, path)),
        ),
      )
  }
  return found.flat().map((file) => pathFrom(base, file))
}
