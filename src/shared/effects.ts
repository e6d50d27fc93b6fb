import { z } from 'zod'

export const mode = z.enum(['ask', 'plan', 'auto'])
export type Mode = z.infer<typeof mode>

/**
 * How a process is held: in the sandbox; in it with the folder read-only; `unconfined` because
 * this machine has no sandbox; or `outside` of one that exists, because that was asked for.
 */
export type Confinement = 'sandboxed' | 'read-only' | 'unconfined' | 'outside'

/** Something that earlier commands left in the shell, and that may change what a command's words mean. */
export interface Inherited {
  kind: 'program' | 'function' | 'alias' | 'variable'
  name: string
  path?: string
}

export interface CommandEffect {
  kind: 'command'
  command: string
  cwd: string
  syntax: 'bash' | 'powershell'
  confinement: Confinement
  isBackground?: boolean
  /** One more folder that the sandbox lets it write. */
  writable?: string
  /** The withheld variables that it gets. */
  variables?: string[]
  /** Only what the person has not yet approved. */
  inherited?: Inherited[]
  /** It was run as one that only reads, and turned out to need more. */
  wasBlocked?: boolean
  /** Why the model says that it wants this. It is shown as a claim, and decides nothing. */
  claim?: string
  /** Set when a YAML tool built the command. Rules then match the tool, not the words. */
  tool?: { name: string; fingerprint: string }
}

/** A call to an MCP tool, whose real effects cannot be known. */
export interface UnknownEffect {
  kind: 'unknown'
  name: string
  fingerprint: string
  server: string
  input: unknown
  confinement: Confinement | 'remote'
}

export const pageAction = z.enum(['open', 'read', 'click', 'type', 'press', 'scroll', 'screenshot'])

/** A use of the browser. What its page then reaches is judged host by host. */
export interface PageEffect {
  kind: 'page'
  action: z.infer<typeof pageAction>
  url: string
  host: string
  port: number
  /** The element's role and name. */
  target?: string
  text?: string
}

export const actsOnPage = ({ action }: Pick<PageEffect, 'action'>): boolean =>
  action === 'click' || action === 'type' || action === 'press'

/** What a call would do. The gate judges these, never a tool's name. Paths have links resolved. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string }
  /** `url` is the whole address, where the app itself fetches it. */
  | { kind: 'network'; host: string; port: number; url?: string }
  | CommandEffect
  | PageEffect
  | UnknownEffect
