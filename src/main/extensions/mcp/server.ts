import type { CallToolResult, Client } from '@modelcontextprotocol/client'
import type { ServerView } from '../../../shared/extensions.ts'
import { messageOf, type Phrase, phrase, UserError } from '../../../shared/phrase.ts'
import type { Tool } from '../../tools/tool.ts'
import { unlessAborted } from '../../files/abort.ts'
import { type ServerEntry, targetOf } from './config.ts'
import { toolFrom } from './tool.ts'
import type { Surroundings } from './transport.ts'

/** How long turns wait, in all, for a server that is starting. A slower one joins at a later step. */
const START_WAIT_MS = 10_000
const START_TIMEOUT_MS = 60_000
/** A call may be silent for a minute, and take ten in all while it reports progress. */
const CALL_LIMITS = { timeout: 60_000, maxTotalTimeout: 600_000, resetTimeoutOnProgress: true }
const MAX_TOOLS = 200
const LOG_LENGTH = 16_000

interface Connection {
  client: Promise<Client>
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
  state: Exclude<ServerView['state'], 'unapproved'> = 'stopped'
  readonly #surroundings: Surroundings
  readonly #onChange: () => void
  #connection: Connection | undefined
  #isRetired = false
  #problem: Phrase | undefined
  #log = ''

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
    }
  }

  /** Resolves when the server is ready, has failed or is taking too long. */
  async start(): Promise<void> {
    const { client, patience } = this.#connected()
    await unlessAborted(client, patience).catch(() => {})
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    if (this.#isRetired) throw new Error(`The MCP server ${this.name} was removed or changed.`)
    const client = await unlessAborted(this.#connected().client, signal)
    return client.callTool({ name, arguments: input }, { ...CALL_LIMITS, signal, onprogress() {} })
  }

  /** Ends it for good: a call that was still waiting for its approval does not start it again. */
  async retire(): Promise<void> {
    const connection = this.#connection
    this.#connection = undefined
    this.#isRetired = true
    this.#enter('stopped')
    connection?.controller.abort()
    await connection?.client.then((client) => client.close()).catch(() => {})
  }

  #connected(): Connection {
    if (this.#connection) return this.#connection
    const controller = new AbortController()
    const fail = (problem: Phrase): void => {
      if (this.#connection?.controller !== controller) return
      this.#connection = undefined
      this.#enter('failed', problem)
    }
    const client = this.#connect(controller.signal, () => fail(phrase('extensions:serverEnded')))
    client.catch((error) =>
      fail(
        error instanceof UserError
          ? error.phrase
          : phrase('extensions:serverFailed', { detail: messageOf(error) }),
      ),
    )
    this.#connection = { client, controller, patience: AbortSignal.timeout(START_WAIT_MS) }
    this.#enter('starting')
    return this.#connection
  }

  async #connect(signal: AbortSignal, onClose: () => void): Promise<Client> {
    const [{ Client }, { linkTo }] = await Promise.all([
      import('@modelcontextprotocol/client'),
      import('./transport.ts'),
    ])
    const { transport, release } = await linkTo(this.entry, this.#surroundings, (text) =>
      this.#note(text),
    )
    const client = new Client({ name: 'countersign', version: '1' })
    const end = (): Promise<void> => transport.close().finally(release)
    client.onerror = (error) => this.#note(`${error.message.slice(0, 500)}\n`)
    try {
      signal.throwIfAborted()
      const limits = { signal, timeout: START_TIMEOUT_MS }
      await client.connect(transport, limits)
      const { tools } = await client.listTools(undefined, limits)
      this.tools = tools.slice(0, MAX_TOOLS).map((listed) => toolFrom(listed, this))
      if (tools.length > MAX_TOOLS)
        this.#note(`Only the first ${MAX_TOOLS} of ${tools.length} tools are offered.\n`)
    } catch (error) {
      await end()
      throw error
    }
    client.onclose = () => {
      client.onclose = undefined // an HTTP transport reports each close
      onClose()
      void end()
    }
    this.#enter('ready')
    return client
  }

  #note(text: string): void {
    this.#log = (this.#log + text).slice(-LOG_LENGTH)
  }

  #enter(state: McpServer['state'], problem?: Phrase): void {
    this.state = state
    this.#problem = problem
    this.#onChange()
  }
}
