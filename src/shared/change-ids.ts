import type { Entry } from './log.ts'

/** The records of everything that these entries changed, undos included. */
export const changeIdsIn = (entries: readonly Entry[]): string[] =>
  entries.flatMap((entry) => ('changes' in entry && entry.changes) || []).map(({ id }) => id)
