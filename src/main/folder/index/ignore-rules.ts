import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { ancestorsOf, childPath } from '../../../shared/files.ts'
import { repositoryOf } from '../git.ts'
import { gitDirectoryOf, TrackedFiles } from '../search/tracked-files.ts'
import { pathFrom } from '../../files/paths.ts'
import { decodeText } from '../../files/text/text.ts'

export const IGNORE_FILE = '.gitignore'
const MAX_RULE_FILE_BYTES = 4 * 1024 * 1024

/** Empty if there is no such plain file. */
export async function readRuleFile(path: string): Promise<string> {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.isFile() || stats.size > MAX_RULE_FILE_BYTES) return ''
    return (await decodeText(readFileSync(path)))?.text ?? ''
  } catch {
    return ''
  }
}

/** A line of the ignore file in `directory`, as it would be written at the repository's top. */
function rebase(line: string, directory: string): string {
  const [, negation, pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? []
  const prefix = directory.replaceAll(/[\\*?[\]]/g, '\\$&')
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/')
  return `${negation}/${prefix}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`
}

type EntryTest = (name: string, isDirectory: boolean) => boolean

const newMatcher = (): Ignore =>
  ignore({ ignoreCase: process.platform !== 'linux', allowRelativePaths: true })

/** The rules in force in one directory. Later ones win, so one flat list gives git's precedence. */
export class IgnoreRules {
  static readonly none = new IgnoreRules(null, '', null, '')
  /** Equal for equal rules. */
  readonly source: string
  readonly #repository: string | null
  /** From the repository's top to the directory. */
  readonly #directory: string
  readonly #rules: Ignore | null

  private constructor(
    repository: string | null,
    directory: string,
    rules: Ignore | null,
    source: string,
  ) {
    this.#repository = repository
    this.#directory = directory
    this.#rules = rules
    this.source = source
  }

  /** What a repository starts with: the rules of its `info/exclude`. */
  static async atTop(top: string): Promise<IgnoreRules> {
    const own = gitDirectoryOf(top)
    // A worktree shares that file with the repository that it was made from.
    const common = resolve(own, (await readRuleFile(join(own, 'commondir'))).trim())
    return new IgnoreRules(top, '', null, top).with(
      await readRuleFile(join(common, 'info', 'exclude')),
    )
  }

  /** With those of this directory's own ignore file added. */
  with(text: string): IgnoreRules {
    const lines = text.split(/\r?\n/).filter((line) => !/^(#|!?\/?\s*$)/.test(line))
    if (lines.length === 0) return this
    const added = this.#directory ? lines.map((line) => rebase(line, this.#directory)) : lines
    const rules = newMatcher()
      .add(this.#rules ?? [])
      .add(added)
    return new IgnoreRules(
      this.#repository,
      this.#directory,
      rules,
      `${this.source}\0${added.join('\n')}`,
    )
  }

  /** What a subdirectory inherits. */
  enter(name: string): IgnoreRules {
    return new IgnoreRules(
      this.#repository,
      childPath(this.#directory, name),
      this.#rules,
      this.source,
    )
  }

  /** Whether the rules list an entry here. Use it and drop it: it remembers every name it was asked. */
  matcher(): EntryTest {
    const matcher = this.#rules && newMatcher().add(this.#rules)
    return (name, isDirectory) =>
      name === '.git' ||
      (matcher?.ignores(childPath(this.#directory, isDirectory ? `${name}/` : name)) ?? false)
  }

  /** The same, but what git tracks is not ignored, nor is a directory that holds any of it. */
  async tester(): Promise<EntryTest> {
    const isListed = this.matcher()
    if (!this.#rules || !this.#repository) return isListed
    const tracked = await TrackedFiles.of(this.#repository)
    return (name, isDirectory) =>
      isListed(name, isDirectory) && tracked.at(childPath(this.#directory, name)).length === 0
  }
}

/**
 * What `directory` inherits from its repository, or without one from `fallbackTop` downwards.
 * Rules that ignore the directory itself are dropped: whoever names it wants to see inside.
 */
export async function inheritedRules(
  directory: string,
  fallbackTop = directory,
): Promise<{ rules: IgnoreRules; isIgnored: boolean }> {
  const repository = repositoryOf(directory)
  const top = repository ?? fallbackTop
  const path = pathFrom(top, directory)
  let rules = repository ? await IgnoreRules.atTop(top) : IgnoreRules.none
  const steps = path === '' ? [] : path.split('/')
  const parents = ['', ...ancestorsOf(path)]
  for (const [depth, name] of steps.entries()) {
    rules = rules.with(await readRuleFile(join(top, parents[depth] ?? '', IGNORE_FILE)))
    if (rules.matcher()(name, true)) return { rules: IgnoreRules.none, isIgnored: true }
    rules = rules.enter(name)
  }
  return { rules, isIgnored: false }
}
