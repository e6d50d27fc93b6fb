import { join } from 'node:path'
import { childPath } from '../../../shared/files.ts'
import { entriesIn } from '../../files/stat.ts'
import { IGNORE_FILE, type IgnoreRules, readRuleFile } from './ignore-rules.ts'

/** `signature` when the file has not been read yet. */
export const UNSIGNED = -1
/** `signature` when the file gets none, and so is read by every search. */
export const UNSIGNABLE = -2
/** `signature` of a link. Links are never read. */
export const LINK = -3

/** One version of a file: a change replaces the object. */
export interface FileEntry {
  readonly name: string
  /** Where its signature lies in the store, or one of the values above. */
  signature: number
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
  const ignoreText = hasRules ? await readRuleFile(join(directory, IGNORE_FILE)) : ''
  const rules = inherited.with(ignoreText)
  const isIgnored = rules.tester()
  const files: FileEntry[] = []
  const subdirectories: string[] = []
  for (const entry of entries) {
    const { name } = entry
    if (isIgnored(name, entry.isDirectory())) continue
    if (entry.isDirectory()) subdirectories.push(name)
    else if (entry.isFile()) files.push({ name, signature: UNSIGNED })
    else if (entry.isSymbolicLink()) files.push({ name, signature: LINK })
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
