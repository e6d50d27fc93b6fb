import type { Phrase } from './phrase.ts'

export interface Described {
  name: string
  description: string
  /** The file that defines it. */
  path: string
}

export interface ServerView {
  name: string
  origin: 'project' | 'personal'
  /** The command line or address, with its variables not yet filled in. */
  target: string
  state:
    | 'unapproved'
    | 'disabled'
    | 'stopped'
    | 'starting'
    | 'ready'
    | 'failed'
    | 'signedOut'
    | 'signingIn'
  isSignedIn?: boolean
  problem?: Phrase
  tools: string[]
  /** The end of what it wrote to its standard error. */
  log: string
}

export interface ExtensionsView {
  tools: Described[]
  servers: ServerView[]
  problems: Phrase[]
}
