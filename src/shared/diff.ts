export interface Hunk {
  oldStart: number
  oldLines: number
  newStart: number
  newLines: number
  /** Each begins with ` `, `+`, `-` or, for "no newline at the end", `\`. */
  lines: string[]
}

export interface FileDiff {
  /** Relative to the folder, with forward slashes. */
  path: string
  hunks: Hunk[]
  /** Why there are no hunks, where the content did change. */
  opaque?: 'binary' | 'too-large'
}
