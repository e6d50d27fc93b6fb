import type { WebContents } from 'electron'
import type { Emit } from '../../shared/api/contract.ts'
import { type Phrase, phraseOf, UserError } from '../../shared/phrase.ts'
import { logError } from './diagnostics.ts'

/** Sends events to the page, which is not always there: it starts late, and it can crash. */
export class PageLink {
  #listening: WebContents | undefined
  /** Those that no page has shown yet. */
  #problems: Phrase[] = []

  emit: Emit = (name, payload) => {
    if (this.#listening?.isDestroyed() === false) this.#listening.send('event', name, payload)
  }

  report = (error: unknown): void => {
    if (!(error instanceof UserError)) void logError(error)
    if (this.#listening) this.emit('desktop:problem', phraseOf(error))
    else this.#problems.push(phraseOf(error))
  }

  /** A page has loaded. Returns what went wrong while there was none. */
  connect(contents: WebContents): Phrase[] {
    this.#listening = contents
    return this.#problems.splice(0)
  }

  disconnect(): void {
    this.#listening = undefined
  }
}
