import { statSync, type Dirent } from 'node:fs'
import { join } from 'node:path'
import { type DirectoryListing, ENTRY } from '../../../shared/files.ts'
import { entriesIn } from '../../files/stat.ts'
import { resolvePath } from '../../files/paths.ts'
import { byName } from './directory.ts'
import { IGNORE_FILE, inheritedRules, readRuleFile } from './ignore-rules.ts'

/** Natural order costs too much for a directory larger than this. */
const MAX_COLLATED = 20_000

function leadsToDirectoryInside(root: string, link: string): boolean {
  try {
    return statSync(link).isDirectory() && resolvePath(root, link).isInside
  } catch {
    return false
  }
}

/** One directory for the file tree, ignored entries included. It does not wait for the index. */
export async function listDirectory(root: string, directory: string): Promise<DirectoryListing> {
  const inherited = await inheritedRules(directory, root)
  const ownRules = await readRuleFile(join(directory, IGNORE_FILE))
  const isIgnored = await inherited.rules.with(ownRules).tester()
  const isAllIgnored = inherited.isIgnored && !(await inheritedRules(root)).isIgnored
  const flagsOf = (entry: Dirent): number => {
    const isLink = entry.isSymbolicLink()
    const isDirectory = isLink
      ? leadsToDirectoryInside(root, join(directory, entry.name))
      : entry.isDirectory()
    return (
      (isDirectory ? ENTRY.directory : 0) |
      (isLink ? ENTRY.link : 0) |
      (isAllIgnored || isIgnored(entry.name, entry.isDirectory()) ? ENTRY.ignored : 0)
    )
  }
  const entries = entriesIn(directory)
    .filter(({ name }) => name !== '.git')
    .map((entry) => ({ name: entry.name, flags: flagsOf(entry) }))
  const collator = new Intl.Collator(undefined, { numeric: true })
  entries.sort(
    (a, b) =>
      (b.flags & ENTRY.directory) - (a.flags & ENTRY.directory) ||
      (entries.length > MAX_COLLATED ? byName(a, b) : collator.compare(a.name, b.name)),
  )
  return {
    names: entries.map(({ name }) => name).join('/'),
    flags: entries.map(({ flags }) => flags),
  }
}
