import type { ToolSpec } from '../../shared/models.ts'
import { BodyBuffer } from './body-buffer.ts'
import type { DialectAdapter, Encoded } from './dialects/dialect.ts'
import { ADAPTERS } from './dialects/index.ts'
import { toJson } from './json.ts'
import type { Message, ModelRequest } from './model.ts'
import { sendable } from './sendable.ts'
import type { Target } from './target.ts'

const CLOSE = Buffer.from('}')

/**
 * Writes request bodies. Each message is serialised once, and the history comes last, so each body
 * begins with the one before.
 */
export class RequestWriter {
  readonly target: Target
  readonly #adapter: DialectAdapter
  readonly #messages = new WeakMap<Message, Encoded | null>()
  readonly #tools = new WeakMap<readonly ToolSpec[], Buffer>()
  readonly #bodies = new WeakMap<readonly Message[], BodyBuffer>()
  readonly #withoutImages = new WeakSet<Message>()

  constructor(target: Target) {
    this.target = target
    this.#adapter = ADAPTERS[target.endpoint.dialect]
  }

  write(request: ModelRequest): Buffer {
    const settings = toJson(this.#adapter.settings(request, this.target))
    const messages = request.messages
      .map((message) => this.#encoded(message))
      .filter((encoded) => encoded !== null)
    const body = this.#bodies.get(request.messages) ?? new BodyBuffer()
    this.#bodies.set(request.messages, body)
    return body.join([
      Buffer.from(`${settings.slice(0, -1)},`),
      this.#toolsField(request.tools),
      ...this.#adapter.history(messages, request, this.target),
      CLOSE,
    ])
  }

  /** Leaves these messages' images out from now on. False if none was being sent. */
  dropImages(messages: readonly Message[]): boolean {
    const shown = messages.filter(
      (message) => message.role !== 'assistant' && message.images?.length && this.#shows(message),
    )
    for (const message of shown) {
      this.#withoutImages.add(message)
      this.#messages.delete(message)
    }
    return shown.length > 0
  }

  #shows(message: Message): boolean {
    return this.target.facts.takesImages !== false && !this.#withoutImages.has(message)
  }

  #encoded(message: Message): Encoded | null {
    const known = this.#messages.get(message)
    if (known !== undefined) return known
    const prepared = sendable(message, this.target, this.#shows(message))
    const encoded = prepared && this.#adapter.encode(prepared, this.target)
    this.#messages.set(message, encoded)
    return encoded
  }

  #toolsField(tools: readonly ToolSpec[]): Buffer {
    const known = this.#tools.get(tools)
    if (known) return known
    const listed = tools.map((spec) => this.#adapter.tool(spec))
    const field = Buffer.from(listed.length > 0 ? `"tools":${toJson(listed)},` : '')
    this.#tools.set(tools, field)
    return field
  }
}
