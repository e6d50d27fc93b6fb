import { dirname, join } from 'node:path'
import { type Phrase, phrase } from '../../shared/phrase.ts'
import { isWithin, resolvePath } from '../files/paths.ts'
import { namesIn, orUndefined, realOrSame, statsOf } from '../files/stat.ts'
import { ConfigFiles, type Loaded, markdownIn, type Place } from './config-files.ts'
import { importsIn } from './imports.ts'
import { personalFolders, projectFolders } from './locations.ts'
import { parseRuleFile, type RuleFile } from './rule-files.ts'

export interface InstructionFile extends Place {
  text: string
  /** Set for a rule that waits until the agent works on one of its files. */
  scope?: { rule: RuleFile; base: string }
}

/** Of these a folder's first one counts, as it does for the agents that they were written for. */
const MAIN_NAMES = ['AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md']
const FURTHER_NAMES = ['CLAUDE.local.md', '.cursorrules']

/** Instruction files: the person's own, the repository's, and those above where the agent works. */
export class Instructions {
  readonly #root: string
  readonly #personalDir: string
  readonly #files = new ConfigFiles((text, path) => ({ path, text: text.trim() }))
  readonly #rules = new ConfigFiles(parseRuleFile)

  constructor(root: string, personalDir: string) {
    this.#root = root
    this.#personalDir = personalDir
  }

  /** The folders from the root down to this one. */
  foldersAbove(path: string): string[] {
    if (!isWithin(this.#root, path)) return []
    const parent = dirname(path)
    return parent === path ? [path] : [...this.foldersAbove(parent), path]
  }

  /** The general come before the particular. With the root come the person's and the repository's. */
  async load(folders: Iterable<string>): Promise<Required<Loaded<InstructionFile>>> {
    const all: Required<Loaded<InstructionFile>> = { values: [], problems: [], unused: [] }
    const project = projectFolders(this.#root).reverse()
    for (const folder of folders) {
      const isRoot = folder === this.#root
      if (isRoot) await this.#addPersonal(all)
      for (const each of isRoot ? project : [folder]) await this.#addFolder(all, each, project[0])
    }
    // People link or copy one text to every agent's name.
    const isRepeat = (file: InstructionFile, at: number) =>
      all.values.slice(0, at).some(({ text, scope }) => !scope && text === file.text)
    return { ...all, values: all.values.filter((file, at) => file.text && !isRepeat(file, at)) }
  }

  /** The real paths of the files that one imports. `@name` may as well be a person or a package. */
  importsOf({ path, text }: InstructionFile): { paths: string[]; unused: Phrase[] } {
    const paths: string[] = []
    const unused: Phrase[] = []
    for (const name of importsIn(text)) {
      const found = [dirname(realOrSame(path)), ...(path.endsWith('.mdc') ? [this.#root] : [])]
        .map((folder) => orUndefined(() => resolvePath(folder, name).real))
        .find((real) => real && statsOf(real)?.isFile())
      if (found) paths.push(found)
      else if (/\.md$/i.test(name)) unused.push(phrase('setup:unused.import', { path, what: name }))
    }
    return { paths, unused }
  }

  /** The caller has decided that it may be read. */
  loadImport(path: string): Promise<Loaded<InstructionFile>> {
    return this.#files.load([{ path }])
  }

  async #addPersonal(all: Required<Loaded<InstructionFile>>): Promise<void> {
    const { agents, claude, codex, opencode } = personalFolders()
    for (const folder of [this.#personalDir, agents, claude, codex, opencode])
      await this.#addNamed(all, folder, namesIn(folder))
    await this.#addRules(all, { path: join(claude, 'rules') }, this.#root)
  }

  async #addFolder(all: Required<Loaded<InstructionFile>>, folder: string, within?: string) {
    const names = namesIn(folder)
    await this.#addNamed(all, folder, names, within)
    for (const name of ['.claude', '.cursor'].filter((each) => names.includes(each))) {
      const own = join(folder, name)
      await this.#addNamed(all, own, namesIn(own), within)
      await this.#addRules(all, { path: join(own, 'rules'), within }, folder)
    }
  }

  async #addNamed(
    all: Required<Loaded<InstructionFile>>,
    folder: string,
    present: string[],
    within?: string,
  ): Promise<void> {
    const load = async (names: string[]) => {
      const places = names
        .flatMap((name) => present.filter((each) => each.toLowerCase() === name.toLowerCase()))
        .map((name) => ({ path: join(folder, name), within }))
      const { values, problems } = await this.#files.load(places)
      all.problems.push(...problems)
      return values.filter(({ text }) => text).map((file) => ({ ...file, within }))
    }
    const [first, ...others] = await load(MAIN_NAMES)
    if (first) {
      all.values.push(first)
      const imports = (file: InstructionFile, { path }: Place) =>
        this.importsOf(file).paths.includes(realOrSame(path))
      for (const file of others) {
        // One that imports the first was written to add to it.
        if (file.text === first.text || imports(file, first)) all.values.push(file)
        else if (!imports(first, file))
          all.unused.push(phrase('setup:unused.shadowed', { path: file.path, what: first.path }))
      }
    }
    all.values.push(...(await load(FURTHER_NAMES)))
  }

  async #addRules(all: Loaded<InstructionFile>, folder: Place, base: string): Promise<void> {
    const { values, problems } = await this.#rules.load(markdownIn(folder))
    all.problems.push(...problems)
    for (const rule of values) {
      // Those that are called for are offered as skills.
      if (rule.applies === 'called') continue
      const scope = rule.applies === 'toFiles' ? { rule, base } : undefined
      all.values.push({ path: rule.path, text: rule.text, within: folder.within, scope })
    }
  }
}
