import type { Phrase } from './phrase.ts'

/** A provider or an MCP server in another agent's settings, as the window sees it: without its key. */
export interface Found {
  /** Changes with what was found, so that an import takes exactly what was shown. */
  id: string
  name: string
  /** The address or the command line. */
  target: string
  /** The file that holds it. */
  path: string
  model?: string
  /** What the person must add, because the file does not hold it. */
  lacks?: ('key' | 'model')[]
}

export interface Findings {
  found: Found[]
  problems: Phrase[]
}
