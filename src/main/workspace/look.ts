import { lstatSync, readdirSync, type Stats } from 'node:fs'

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
