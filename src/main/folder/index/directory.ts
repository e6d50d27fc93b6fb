import { join } from 'node:path'
import { childPath } from '../../../shared/files.ts'
import { entriesIn } from '../../files/stat.ts'
import { IGNORE_FILE, IgnoreRules, readRuleFile } from './ignore-rules.ts'

/** One version of a file: a change replaces the object. */
export interface FileEntry {
  readonly name: string
  readonly isLink: boolean
  /** The content index's filter of its text. A file without one is read by every search. */
  filter: Int32Array | undefined
  /** Its stamp when the content index looked at it. */
  stamp: string | undefined
}

/** The files that one directory holds itself, in order. */
export interface FileGroup {
  /** From the base of the search or the index. */
  readonly path: string
  readonly files: readonly FileEntry[]
  /** Each file's name and a slash. One look in here can rule all of them out. */
  readonly names: string
}

export const namesOf = (files: FileEntry[]): string => `${files.map(({ name }) => name).join('/')}/`

interface DirectoryContent {
  files: FileEntry[]
  subdirectories: string[]
  ignoreText: string
  rules: IgnoreRules
}

export const byName = (a: { name: string }, b: { name: string }): number =>
  a.name < b.name ? -1 : 1

/** What a directory holds that is not ignored. Pipes, sockets and devices are left out. */
export async function readDirectory(
  directory: string,
  inherited: IgnoreRules,
): Promise<DirectoryContent> {
  const entries = entriesIn(directory).sort(byName)
  const hasRules = entries.some((entry) => entry.name === IGNORE_FILE && entry.isFile())
  const ownText = hasRules ? await readRuleFile(join(directory, IGNORE_FILE)) : ''
  // The rules of an outer repository end at an inner one.
  const isTop = entries.some(({ name }) => name === '.git')
  const rules = (isTop ? await IgnoreRules.atTop(directory) : inherited).with(ownText)
  const ignoreText = isTop ? rules.source : ownText
  const isIgnored = await rules.tester()
  const files: FileEntry[] = []
  const subdirectories: string[] = []
  for (const entry of entries) {
    const { name } = entry
    if (isIgnored(name, entry.isDirectory())) continue
    if (entry.isDirectory()) subdirectories.push(name)
    else if (entry.isFile() || entry.isSymbolicLink()) {
      files.push({ name, isLink: entry.isSymbolicLink(), filter: undefined, stamp: undefined })
    }
  }
  return { files, subdirectories, ignoreText, rules }
}

/** Reads from the disk what the index does not hold: an ignored or outside directory. */
export async function* walk(
  base: string,
  inherited: IgnoreRules,
  shouldEnter: (path: string) => boolean,
  path = '',
): AsyncGenerator<FileGroup> {
  const { files, subdirectories, rules } = await readDirectory(join(base, path), inherited)
  yield { path, files, names: namesOf(files) }
  for (const name of subdirectories) {
    const child = childPath(path, name)
    if (shouldEnter(child)) yield* walk(base, rules.enter(name), shouldEnter, child)
  }
}
