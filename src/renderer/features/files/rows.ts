import { childPath, ENTRY } from '../../../shared/files.ts'

export interface Listing {
  names: string[]
  flags: Uint8Array
}

export interface Row {
  path: string
  flags: number
  level: number
  /** Among its siblings, from 1. */
  position: number
  siblings: number
}

export const isDirectory = ({ flags }: Row): boolean => (flags & ENTRY.directory) !== 0

/** The tree from top to bottom, as far as it is expanded and listed. */
export function treeRows(
  listings: ReadonlyMap<string, Listing>,
  expanded: ReadonlySet<string>,
): Row[] {
  const rows: Row[] = []
  const add = (directory: string, level: number): void => {
    const listing = listings.get(directory)
    listing?.names.forEach((name, at) => {
      const row = {
        path: childPath(directory, name),
        flags: listing.flags[at] ?? 0,
        level,
        position: at + 1,
        siblings: listing.names.length,
      }
      rows.push(row)
      if (isDirectory(row) && expanded.has(row.path)) add(row.path, level + 1)
    })
  }
  add('', 1)
  return rows
}

export const foundRows = (paths: string[]): Row[] =>
  paths.map((path, at) => ({ path, flags: 0, level: 1, position: at + 1, siblings: paths.length }))
