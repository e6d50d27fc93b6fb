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
  /** For each of those, `NAME=value` as far as it is known. */
  settings?: string[]
  /** Some of its words or its input are not literal, so a rule cannot match them. */
  isOpaque?: boolean
  /** A here-document or here-string. */
  input?: string
  /** Its input is the output of the command before it. */
  isPiped?: boolean
  /** What follows runs only if this succeeds. */
  isGuard?: boolean
  /** What its words seem to do is enough to refuse it or warn of it, but not to explain or allow it. */
  isGuessed?: boolean
  /** It is PowerShell's, and `words` are in the form that powershell/binding.ts gives them. */
  isCmdlet?: boolean
  /** Its words before they were given such a form. Deny rules match these too. */
  written?: Word[]
  /** It reads files that an earlier command lists, at any depth under its operands. */
  readsPipedFiles?: boolean
  /** In PowerShell: the line's status is its own, or at least the line succeeds only if it does. */
  decides?: 'status' | 'success'
}

/** A nested list is a subshell: a `cd` in it ends with it. */
export type Statement = SimpleCommand | Statement[]

export interface Script {
  statements: Statement[]
  /** Whatever it would start is among `statements`, with all its redirections. Rules need this. */
  isTraced: boolean
  /** False when some of it could not be read, so that `statements` may lack commands. */
  isParsed: boolean
  /** The part that keeps it from being traced, where one can be named. */
  doubt?: string
}

export const UNREADABLE: Script = { statements: [], isTraced: false, isParsed: false }
