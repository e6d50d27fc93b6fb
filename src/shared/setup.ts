// What the app finds of a set-up made for other agents.
import { z } from 'zod'
import type { Described } from './extensions.ts'
import type { Phrase } from './phrase.ts'
import type { RuleMatch } from './rules.ts'

export interface FoundRule {
  decision: 'allow' | 'ask' | 'deny'
  /** As it is written in its file. */
  text: string
  path: string
  match?: RuleMatch
  /** The tools that it takes away altogether. */
  tools?: string[]
  /** Builds need what it names, so that is not hidden. A command that plainly reads it is refused. */
  sparesCommands?: boolean
}

export const hookEvent = z.enum(['PreToolUse', 'PostToolUse', 'Stop', 'SubagentStop'])

export interface Hook {
  event: z.infer<typeof hookEvent>
  matcher: string
  command: string
  /** Seconds. */
  timeout: number
  path: string
  /** What the hook takes for the project's folder. */
  folder: string
}

export interface SetupView {
  /** `globs` are the files that a rule is for. */
  instructions: { path: string; globs?: string[]; imports: string[] }[]
  skills: Described[]
  commands: Described[]
  agents: Described[]
  /** `isApplied` is false for an allow rule that has not been imported. */
  rules: (FoundRule & { isApplied: boolean })[]
  hooks: (Hook & { isApproved: boolean })[]
  problems: Phrase[]
  /** What was found and is not used, each with its reason. */
  unused: Phrase[]
}
