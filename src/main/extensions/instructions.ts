import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { ConfigFiles, exists, type Loaded, type Place } from './config-files.ts'

interface InstructionFile {
  path: string
  text: string
}

/** AGENTS.md files: the person's own, the folder's, and those above where the agent works. */
export class Instructions {
  readonly #root: string
  readonly #personal: Place[]
  readonly #files = new ConfigFiles<InstructionFile>((text, path) => ({ path, text: text.trim() }))

  constructor(root: string, personalDir: string) {
    this.#root = root
    this.#personal = [personalDir, join(homedir(), '.agents')].map((folder) => ({
      path: join(folder, 'AGENTS.md'),
    }))
  }

  /** The folders from the root down to this one. */
  foldersAbove(path: string): string[] {
    if (!isWithin(this.#root, path)) return []
    const parent = dirname(path)
    return parent === path ? [path] : [...this.foldersAbove(parent), path]
  }

  async load(folders: Iterable<string>): Promise<Loaded<InstructionFile>> {
    const places = [...folders].flatMap((folder) => {
      const inFolder = ['AGENTS.md', 'CLAUDE.md'].map((name) => ({
        path: join(folder, name),
        within: this.#root,
      }))
      return [...(folder === this.#root ? this.#personal : []), inFolder.find(exists) ?? []].flat()
    })
    const { values, problems } = await this.#files.load(places)
    return { values: values.filter(({ text }) => text), problems }
  }
}
