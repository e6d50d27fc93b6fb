import { join } from 'node:path'
import { git, repositoryOf } from './git.ts'
import { pathFrom } from '../files/paths.ts'

const FATAL = 128

const exitStatusOf = (error: unknown) => (error as { cause?: { code?: unknown } }).cause?.code

/** Asks git, for one scan, which folders are ignored and hold nothing tracked. */
export class IgnoredFolders {
  readonly #root: string
  readonly #upcoming: () => string[]
  readonly #answers = new Map<string, boolean>()

  /** Starting git costs far more than its answer, so the `upcoming` folders are asked about too. */
  constructor(root: string, upcoming = (): string[] => []) {
    this.#root = root
    this.#upcoming = upcoming
  }

  async has(folder: string): Promise<boolean> {
    if (!this.#answers.has(folder)) {
      const open = [folder, ...this.#upcoming()].filter((each) => !this.#answers.has(each))
      for (const each of open) this.#answers.set(each, false)
      const byRepository = Map.groupBy(open, (each) => repositoryOf(join(this.#root, each)))
      for (const [top, folders] of byRepository) if (top) await this.#ask(top, folders)
    }
    return this.#answers.get(folder) === true
  }

  async #ask(top: string, folders: string[]): Promise<void> {
    const named = new Map(
      folders.map((each) => [`./${pathFrom(top, join(this.#root, each))}`, each]),
    )
    named.delete('./')
    const input = [...named.keys()].map((name) => `${name}\0`).join('')
    try {
      const ignored = new Set(
        (await git(top, ['check-ignore', '-z', '--stdin'], input)).split('\0'),
      )
      for (const [name, folder] of named) this.#answers.set(folder, ignored.has(name))
    } catch (error) {
      // One path that git refuses fails them all. That one is kept like the person's own.
      if (folders.length === 1 || exitStatusOf(error) !== FATAL) return
      const half = folders.length >> 1
      for (const some of [folders.slice(0, half), folders.slice(half)]) await this.#ask(top, some)
    }
  }
}
