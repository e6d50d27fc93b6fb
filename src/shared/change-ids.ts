import type { ChangeSummary } from './changes.ts'
import type { Entry } from './log.ts'

/** Everything that these entries changed, undos included. */
export const changesIn = (entries: readonly Entry[]): ChangeSummary[] =>
  entries.flatMap((entry) => ('changes' in entry && entry.changes) || [])

export const changeIdsIn = (entries: readonly Entry[]): string[] =>
  changesIn(entries).map(({ id }) => id)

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

/** Whether an undo took back an undo, and so brought the agent's changes back. */
export function isRedoIn(entries: readonly Entry[], { undone }: { undone: string[] }): boolean {
  const target = entries.findLast((one) => one.type === 'undo' && undone.includes(one.changes.id))
  return target?.type === 'undo' && !isRedoIn(entries, target)
}

/** Whether there is anything in it to take back. */
export const isUndoable = ({ total, git }: ChangeSummary): boolean => total > 0 || git !== undefined
