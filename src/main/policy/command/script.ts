import type { Word } from './words.ts'

export interface Redirect {
  kind: 'reads' | 'overwrites' | 'changes'
  target: Word
}

export interface SimpleCommand {
  source: string
  words: Word[]
  redirects: Redirect[]
  /** The variables that it sets, for itself or for the shell. */
  assigns: string[]
  /** A here-document or here-string. */
  input?: string
  /** Its input is the output of the command before it. */
  isPiped?: boolean
  /** What follows runs only if this succeeds. */
  isGuard?: boolean
}

/** A nested list is a subshell: a `cd` in it ends with it. */
export type Statement = SimpleCommand | Statement[]

export interface Script {
  statements: Statement[]
  /** Only literal words, joined by `;`, `&`, `&&`, `||`, pipes and newlines. Rules need this. */
  isPlain: boolean
  /** False when some of it could not be read, so that `statements` may lack commands. */
  isParsed: boolean
}

export const UNREADABLE: Script = { statements: [], isPlain: false, isParsed: false }
