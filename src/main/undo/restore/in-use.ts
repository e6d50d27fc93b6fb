// A program's open files, and a database with its journal, go back whole or not at all.
import { statAt } from '../../folder/disk.ts'
import type { RecordedStep } from '../store/records.ts'
import type { Move } from './move.ts'
import { openFiles } from './open-files.ts'

/** SQLite's and DuckDB's. The shared memory file is only an index, which they make anew. */
const JOURNALS = ['-wal', '-journal', '.wal']
const COMPANIONS = [...JOURNALS, '-shm']

function databaseOf(path: string): string {
  const suffix = COMPANIONS.find((each) => path.endsWith(each))
  return suffix ? path.slice(0, -suffix.length) : path
}

/**
 * Whether a member that the undo does not restore has changed since the others did, and so would no
 * longer fit them.
 */
function hasMovedOn(root: string, path: string, steps: RecordedStep[]): boolean {
  const found = statAt(root, path)
  if (typeof found === 'string' || found.size === 0 || path.endsWith('-shm')) return false
  return steps.some(({ endedAt }) => found.mtimeMs > endedAt + 1)
}

export async function markInUse(root: string, moves: Move[]): Promise<void> {
  const files = moves.filter(({ now, target }) => now?.type === 'file' || target?.type === 'file')
  const planned = new Set(files.map(({ path }) => path))
  const isFile = (path: string): boolean => {
    const found = statAt(root, path)
    return typeof found === 'object' && found.isFile()
  }
  const families = Array.from(
    Map.groupBy(files, ({ path }) => databaseOf(path)),
    ([name, members]) => {
      const names = [name, ...COMPANIONS.map((suffix) => name + suffix)]
      return { name, members, present: names.filter(isFile) }
    },
  )
  const open = await openFiles(
    root,
    families.flatMap(({ present }) => present),
  )
  for (const { name, members, present } of families) {
    const steps = members.flatMap((member) => member.steps)
    const stray = present.find((path) => !planned.has(path) && hasMovedOn(root, path, steps))
    const isOpen = present.some((path) => open.has(path))
    for (const member of members) {
      if (members.length > 1) member.group = name
      if (stray) member.outcome = 'blocked'
      if (isOpen) member.doubt = { reason: 'in-use' }
      else if (stray) member.doubt = { reason: 'together', path: stray }
    }
  }
}
