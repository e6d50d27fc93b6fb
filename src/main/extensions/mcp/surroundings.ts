import { type Phrase, UserError } from '../../../shared/phrase.ts'
import type { Sandbox } from '../../shell/sandbox.ts'

/** Keeps what a sign-in gave, by the server's address. */
export interface TokenStore {
  has(url: string): boolean
  read(url: string): string | undefined
  save(url: string, text: string, allowsPlainText: boolean): void
  /** Keeps the new text as the old one was kept. Does nothing after a sign-out. */
  replace(url: string, text: string): void
  forget(url: string): void
}

/** What the engine lends to a folder's servers. */
export interface Surroundings {
  root: string
  sandbox: Sandbox
  /** Honours the system's proxy. */
  fetch: typeof fetch
  tokens: TokenStore
  translate: (words: Phrase) => string
}

/** What a server said when it asked for a sign-in. */
export interface Challenge {
  resourceMetadataUrl?: URL
  scope?: string
}

export class SignInNeeded extends UserError {
  readonly challenge: Challenge

  constructor(challenge: Challenge) {
    super('extensions:signInNeeded')
    this.challenge = challenge
  }
}
