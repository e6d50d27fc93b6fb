import type { Need } from './literals.ts'
import type { FileLines } from './ripgrep.ts'

/** Where a search looks. */
export interface Scope {
  /** A real path: a directory, or for grep also one file. */
  base: string
  /** Globs from the base, without braces. A file must match one of them. */
  include: string[]
  exclude: string[]
  /** Real paths that are never entered. */
  hidden: string[]
}

export interface GlobResult {
  /** From the base. */
  paths: string[]
  total: number
}

export interface NarrowQuery extends Scope {
  need: Need
}

export interface GrepQuery extends Scope {
  pattern: string
  ignoresCase: boolean
  isMultiline: boolean
  output: 'content' | 'files_with_matches' | 'count'
  /** Lines of context. */
  before: number
  after: number
  /** The search ends once it has more lines than this. */
  limit: number
  /** A further condition on a file's real path. */
  isWanted: (path: string) => boolean
}

/** Its paths are from the base, and empty if the base is the file. */
export interface GrepResult {
  files: FileLines[]
  binary: string[]
  unreadable: string[]
  /** Files on which the pattern took too long. */
  tooSlow: string[]
}
