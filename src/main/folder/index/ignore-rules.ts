import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { ancestorsOf, childPath } from '../../../shared/files.ts'
import { repositoryOf } from '../git.ts'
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

const newMatcher = (): Ignore =>
  ignore({ ignoreCase: process.platform !== 'linux', allowRelativePaths: true })

/** The rules in force in one directory. Later ones win, so one flat list gives git's precedence. */
export class IgnoreRules {
  static readonly none = new IgnoreRules('', null)
  /** From the repository's top to the directory. */
  readonly #directory: string
  readonly #rules: Ignore | null

  private constructor(directory: string, rules: Ignore | null) {
    this.#directory = directory
    this.#rules = rules
  }

  /** With those of this directory's own ignore file added. */
  with(text: string): IgnoreRules {
    const lines = text.split(/\r?\n/).filter((line) => !/^(#|!?\/?\s*$)/.test(line))
    if (lines.length === 0) return this
    const added = this.#directory ? lines.map((line) => rebase(line, this.#directory)) : lines
    return new IgnoreRules(
      this.#directory,
      newMatcher()
        .add(this.#rules ?? [])
        .add(added),
    )
  }

  /** What a subdirectory inherits. */
  enter(name: string): IgnoreRules {
    return new IgnoreRules(childPath(this.#directory, name), this.#rules)
  }

  /** Judges this directory's entries. Use it and drop it: it remembers every name it was asked. */
  tester(): (name: string, isDirectory: boolean) => boolean {
    const matcher = this.#rules && newMatcher().add(this.#rules)
    return (name, isDirectory) =>
      name === '.git' ||
      (matcher?.ignores(childPath(this.#directory, isDirectory ? `${name}/` : name)) ?? false)
  }
}

async function excludeFileOf(top: string): Promise<string> {
  // In a worktree or submodule `.git` is a file that points to the real directory.
  const pointer = /^gitdir: (.*)/.exec(await readRuleFile(join(top, '.git')))?.[1]
  const gitDir = resolve(top, pointer ?? '.git')
  const common = pointer ? (await readRuleFile(join(gitDir, 'commondir'))).trim() : ''
  return resolve(gitDir, common, 'info', 'exclude')
}

interface InheritedRules {
  rules: IgnoreRules
  /** Equal for equal rules. */
  source: string
  isIgnored: boolean
}

/**
 * What `directory` inherits from its repository, or without one from `fallbackTop` downwards.
 * Rules that ignore the directory itself are dropped: whoever names it wants to see inside.
 */
export async function inheritedRules(
  directory: string,
  fallbackTop = directory,
): Promise<InheritedRules> {
  const top = repositoryOf(directory) ?? fallbackTop
  const path = pathFrom(top, directory)
  let source = await readRuleFile(await excludeFileOf(top))
  let rules = IgnoreRules.none.with(source)
  const steps = path === '' ? [] : path.split('/')
  const parents = ['', ...ancestorsOf(path)]
  for (const [depth, name] of steps.entries()) {
    const text = await readRuleFile(join(top, parents[depth] ?? '', IGNORE_FILE))
    rules = rules.with(text)
    if (rules.tester()(name, true)) return { rules: IgnoreRules.none, source: '', isIgnored: true }
    rules = rules.enter(name)
    source += `\0${text}`
  }
  return { rules, source, isIgnored: false }
}
