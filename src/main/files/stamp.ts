// How the app tells, without reading a file, that it has changed. Undo stores these strings.
import type { Stats } from 'node:fs'

/** Which file this is. The birth time tells it from a later one that got its number. */
export const identityOf = ({ ino, birthtimeMs }: Stats): string => `${ino}:${birthtimeMs}`

/** The part of the stamp that stays the same through a change of mode. */
export const versionOf = ({ ino, size, mtimeMs }: Stats): string => `${ino}:${size}:${mtimeMs}`

export const versionIn = (stamp: string): string => stamp.split(':', 3).join(':')

/** Differs after any change to a file, or to a directory's list of entries. */
export const stampOf = (stats: Stats): string =>
  `${versionOf(stats)}:${stats.ctimeMs}:${stats.mode}`
