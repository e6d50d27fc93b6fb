import { join } from 'node:path'
import { git, repositoryOf } from '../../workspace/git.ts'
import { pathFrom } from '../../workspace/paths.ts'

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
    // It fails if none is ignored. After any other failure too, they are kept like the person's own.
    const output = await git(top, ['check-ignore', '-z', '--stdin'], input).catch(() => '')
    const ignored = new Set(output.split('\0'))
    for (const [name, folder] of named) this.#answers.set(folder, ignored.has(name))
  }
}
