import type { ServerView } from '../../../shared/extensions.ts'
import { messageOf, type Phrase, phrase, phraseOf, UserError } from '../../../shared/phrase.ts'
import type { Tool } from '../../tools/tool.ts'
import { unlessAborted } from '../../files/abort.ts'
import { type ServerEntry, targetOf } from './config.ts'
import type { Session } from './connect.ts'
import type { ListedPrompt } from './listing.ts'
import type { Challenge, Surroundings } from './surroundings.ts'
import { type Ask, instructionsOf, toolsOf } from './tool.ts'

/** How long turns wait, in all, for a server that is starting. A slower one joins at a later step. */
const START_WAIT_MS = 10_000
const RETRY_AFTER_MS = 60_000
/** A call may be silent for a minute, and take ten in all while it reports progress. */
const CALL_LIMITS = { timeout: 60_000, maxTotalTimeout: 600_000, resetTimeoutOnProgress: true }
const LOG_LENGTH = 16_000

const loadClient = () => import('./connect.ts')

interface Connection {
  session: Promise<Session>
  controller: AbortController
  /** Aborts when nobody should wait for the start any longer. */
  patience: AbortSignal
}

/** One MCP server. Whatever goes wrong with it becomes its state, or one call's error. */
export class McpServer {
  readonly name: string
  readonly entry: ServerEntry
  /** Kept when the server dies, since the next call starts it again. */
  tools: Tool[] = []
  prompts: ListedPrompt[] = []
  instructions = ''
  state: Exclude<ServerView['state'], 'unapproved' | 'disabled'> = 'stopped'
  readonly #surroundings: Surroundings
  readonly #onChange: () => void
  #connection: Connection | undefined
  #isRetired = false
  #problem: Phrase | undefined
  #enteredAt = 0
  #log = ''
  #address: string | undefined
  #challenge: Challenge = {}
  #signingIn: AbortController | undefined

  constructor(name: string, entry: ServerEntry, surroundings: Surroundings, onChange: () => void) {
    this.name = name
    this.entry = entry
    this.#surroundings = surroundings
    this.#onChange = onChange
  }

  get view(): Omit<ServerView, 'origin'> {
    const { name, state, entry, tools } = this
    return {
      name,
      state,
      target: targetOf(entry),
      problem: this.#problem,
      tools: tools.map(({ spec }) => spec.name),
      log: this.#log,
      isSignedIn: this.#address !== undefined && this.#surroundings.tokens.has(this.#address),
    }
  }

  /** What a conversation should be told, if it has to do without this server. */
  get absence(): Phrase | undefined {
    const { name, state, tools } = this
    if (state === 'signedOut' || state === 'signingIn')
      return phrase('extensions:serverSignedOut', { name })
    if (state === 'ready' || tools.length > 0) return undefined
    return phrase('extensions:serverNotReady', { name })
  }

  /** Resolves when the server is ready, has failed or is taking too long. */
  async start(): Promise<void> {
    const { state } = this
    const isDown = state === 'signedOut' || (state === 'failed' && this.tools.length === 0)
    // It may be back, or signed in to from another folder, but no turn waits for it again.
    if (isDown && Date.now() - this.#enteredAt > RETRY_AFTER_MS)
      this.#connected(AbortSignal.abort())
    if (state !== 'stopped' && state !== 'starting') return
    const { session, patience } = this.#connected()
    await unlessAborted(session, patience).catch(() => {})
  }

  async ask<Answer>(ask: Ask<Answer>, signal: AbortSignal, isRetry = false): Promise<Answer> {
    if (this.#isRetired) throw new Error(`The MCP server ${this.name} was removed or changed.`)
    const connection = this.#connected()
    const session = await unlessAborted(connection.session, signal)
    try {
      return await ask(session.client, { ...CALL_LIMITS, signal, onprogress() {} })
    } catch (error) {
      const needed = (await loadClient()).signInFor(error)
      if (!needed && (isRetry || !session.isForgotten(error))) throw error
      await this.#fail(connection, error)
      await session.client.close()
      if (needed) throw needed
      return this.ask(ask, signal, true)
    }
  }

  /** Gives the page on which the person signs in. The server starts once they have. */
  async signIn(allowsPlainText: boolean): Promise<string> {
    this.#signingIn?.abort()
    const { signal } = (this.#signingIn = new AbortController())
    const { beginSignIn } = await import('./sign-in.ts')
    const options = { challenge: this.#challenge, allowsPlainText, signal }
    const { page, done } = await beginSignIn(this.entry, this.#surroundings, options)
    this.#enter('signingIn')
    done.then(
      () => signal.aborted || this.#connected(),
      (error) => signal.aborted || this.#enter('signedOut', phraseOf(error)),
    )
    return page
  }

  /** Ends it for good: a call that was still waiting for its approval does not start it again. */
  async retire(): Promise<void> {
    const connection = this.#connection
    this.#connection = undefined
    this.#isRetired = true
    this.#signingIn?.abort()
    this.#enter('stopped')
    connection?.controller.abort()
    await connection?.session.then(({ client }) => client.close()).catch(() => {})
  }

  #connected(patience?: AbortSignal): Connection {
    if (this.#connection) return this.#connection
    const controller = new AbortController()
    const onClose = () => void this.#fail(connection, new UserError('extensions:serverEnded'))
    const session = this.#connect(controller.signal, onClose).catch(async (error) => {
      await this.#fail(connection, error)
      throw error
    })
    session.catch(() => {})
    const connection: Connection = {
      session,
      controller,
      patience: patience ?? AbortSignal.timeout(START_WAIT_MS),
    }
    this.#connection = connection
    this.#enter('starting')
    return connection
  }

  async #connect(signal: AbortSignal, onClose: () => void): Promise<Session> {
    const { connect } = await loadClient()
    const log = (text: string) => void (this.#log = (this.#log + text).slice(-LOG_LENGTH))
    const session = await connect(this.entry, this.#surroundings, { signal, log, onClose })
    const { listing, address } = session
    this.tools = toolsOf(listing, this)
    this.prompts = listing.prompts
    this.instructions = instructionsOf(listing)
    this.#address = address
    this.#enter('ready')
    return session
  }

  async #fail(connection: Connection, error: unknown): Promise<void> {
    if (this.#connection !== connection) return
    this.#connection = undefined
    const needed = (await loadClient()).signInFor(error)
    if (this.#connection || this.#isRetired) return
    if (needed) {
      this.#challenge = needed.challenge
      return this.#enter('signedOut')
    }
    const isWorded = error instanceof UserError
    this.#enter(
      'failed',
      isWorded ? error.phrase : phrase('extensions:serverFailed', { detail: messageOf(error) }),
    )
  }

  #enter(state: McpServer['state'], problem?: Phrase): void {
    this.state = state
    this.#problem = problem
    this.#enteredAt = Date.now()
    this.#onChange()
  }
}
