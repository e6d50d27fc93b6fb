import type { Entry } from './log.ts'

/** The records of everything that these entries changed, undos included. */
export const changeIdsIn = (entries: readonly Entry[]): string[] =>
  entries.flatMap((entry) => ('changes' in entry && entry.changes) || []).map(({ id }) => id)

const undoneByEntries = new WeakMap<readonly Entry[], Set<string>>()

/** The changes that are undone now. An undo that was itself undone counts for nothing. */
export function undoneIn(entries: readonly Entry[]): Set<string> {
  const undone = undoneByEntries.get(entries) ?? new Set<string>()
  if (undoneByEntries.has(entries)) return undone
  for (const entry of entries.filter((one) => one.type === 'undo').reverse()) {
    if (!undone.has(entry.changes.id)) for (const id of entry.undone) undone.add(id)
  }
  undoneByEntries.set(entries, undone)
  return undone
}
