import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs'

/** A file or a process may be gone at any moment, which is no error. */
export function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}

/** What is at this path itself, without following a link. */
export const statsOf = (path: string): Stats | undefined =>
  orUndefined(() => lstatSync(path, { throwIfNoEntry: false }))

/** Empty for a folder that cannot be listed. */
export const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder)) ?? []

/** The same, with each entry's type. */
export const entriesIn = (folder: string): Dirent[] =>
  orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []

/** The path with links resolved, or as it is where it does not exist. */
export function realOrSame(path: string): string {
  try {
    return existsSync(path) ? realpathSync.native(path) : path
  } catch {
    return path
  }
}

/**
 * Whether the file changed so lately that another write could leave its timestamps as they are.
 * Whole seconds betray a coarse file system; FAT counts in twos.
 */
export const isRacy = ({ ctimeMs }: Stats): boolean =>
  Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2100 : 50)
