import { childPath, ENTRY } from '../../../shared/files.ts'

export interface Listing {
  names: string[]
  flags: number[]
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

/** Neighbours in one listing that are also neighbours in the tree. */
interface Run {
  directory: string
  listing: Listing
  level: number
  /** In the listing. */
  from: number
  count: number
  /** In the tree. */
  start: number
}

/** The tree from top to bottom, as far as it is expanded. A row is made only when it is asked for. */
export class Rows {
  readonly #runs: Run[] = []
  length = 0

  constructor(listings: ReadonlyMap<string, Listing>, expanded: ReadonlySet<string>) {
    const add = (directory: string, level: number): void => {
      const listing = listings.get(directory)
      if (!listing) return
      let from = 0
      const runTo = (end: number): void => {
        this.#runs.push({ directory, listing, level, from, count: end - from, start: this.length })
        this.length += end - from
        from = end
      }
      // Directories come first.
      for (let at = 0; (listing.flags[at] ?? 0) & ENTRY.directory; at++) {
        const path = childPath(directory, listing.names[at] ?? '')
        if (!expanded.has(path)) continue
        runTo(at + 1)
        add(path, level + 1)
      }
      runTo(listing.names.length)
    }
    add('', 1)
  }

  /** A flat list of files. */
  static of(paths: string[]): Rows {
    return new Rows(new Map([['', { names: paths, flags: [] }]]), new Set())
  }

  at(index: number): Row | undefined {
    const run = this.#runs.find(({ start, count }) => index >= start && index < start + count)
    if (!run) return undefined
    const { names, flags } = run.listing
    const at = run.from + index - run.start
    return {
      path: childPath(run.directory, names[at] ?? ''),
      flags: flags[at] ?? 0,
      level: run.level,
      position: at + 1,
      siblings: names.length,
    }
  }

  indexOf(path: string): number {
    for (const { directory, listing, from, count, start } of this.#runs) {
      const prefix = childPath(directory, '')
      const at = path.startsWith(prefix)
        ? listing.names.indexOf(path.slice(prefix.length), from)
        : -1
      if (at !== -1 && at < from + count) return start + at - from
    }
    return -1
  }
}
