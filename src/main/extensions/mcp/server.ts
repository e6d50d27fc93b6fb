import type { CallToolResult, Client } from '@modelcontextprotocol/client'
import type { ServerView } from '../../../shared/extensions.ts'
import { messageOf, type Phrase, phrase, UserError } from '../../../shared/phrase.ts'
import type { Tool } from '../../tools/tool.ts'
import { type ServerEntry, targetOf } from './config.ts'
import { toolFrom } from './tool.ts'
import type { Surroundings } from './transport.ts'

const START_TIMEOUT_MS = 60_000
/** A call may be silent for a minute, and take ten in all while it reports progress. */
const CALL_LIMITS = { timeout: 60_000, maxTotalTimeout: 600_000, resetTimeoutOnProgress: true }
const MAX_TOOLS = 200
const LOG_LENGTH = 16_000

/** One MCP server. Whatever goes wrong with it becomes its state, or one call's error. */
export class McpServer {
  readonly name: string
  readonly entry: ServerEntry
  /** Kept when the server dies, since the next call starts it again. */
  tools: Tool[] = []
  state: Exclude<ServerView['state'], 'unapproved'> = 'stopped'
  readonly #surroundings: Surroundings
  readonly #onChange: () => void
  #connection: { client: Promise<Client>; controller: AbortController } | undefined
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

  /** Resolves when the server is ready or has failed. */
  async start(): Promise<void> {
    await this.#client().catch(() => {})
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const stopped = new Promise<never>((_, reject) =>
      signal.addEventListener('abort', reject, { once: true }),
    )
    const client = await Promise.race([this.#client(), stopped])
    return client.callTool({ name, arguments: input }, { ...CALL_LIMITS, signal, onprogress() {} })
  }

  async stop(): Promise<void> {
    const connection = this.#connection
    this.#connection = undefined
    this.#enter('stopped')
    connection?.controller.abort()
    await connection?.client.then((client) => client.close()).catch(() => {})
  }

  #client(): Promise<Client> {
    if (this.#connection) return this.#connection.client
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
    this.#connection = { client, controller }
    this.#enter('starting')
    return client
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
      void client.close().finally(release)
      throw error
    }
    client.onclose = () => {
      onClose()
      void release?.()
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
