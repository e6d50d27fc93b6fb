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

export interface GrepQuery extends Scope {
  pattern: string
  /** One match is enough for each file. */
  isFirstOnly: boolean
  limit: number
}

export interface Match {
  /** From the base; empty if the base is the file. */
  path: string
  line: number
  /** Of a long line, only the part around the match. */
  text: string
}

export interface GrepResult {
  matches: Match[]
  hasMore: boolean
  /** The base is a file, and a binary one. */
  isBinary: boolean
  unreadable: string[]
  /** Files on which the pattern took too long. */
  tooSlow: string[]
}
