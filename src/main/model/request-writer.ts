import { ADAPTERS } from './dialects/index.ts'
import { toJson } from './json.ts'
import type { Message, ModelRequest } from './model.ts'
import { sendable } from './sendable.ts'
import { type Target, toolLimit } from './target.ts'

const isReply = (message?: Message) => message?.role === 'assistant'

/**
 * Writes request bodies. It keeps the JSON of earlier turns, because serialising the history
 * again would cost each request half a millisecond for every 100 KB.
 */
export class RequestWriter {
  readonly target: Target
  readonly #sendable = new WeakMap<Message, Message | null>()
  /** By the turn's last message. */
  readonly #written = new WeakMap<Message, { turn: Message[]; json: Buffer }>()
  readonly #withoutImages = new WeakSet<Message>()

  constructor(target: Target) {
    this.target = target
  }

  write(request: ModelRequest): Buffer<ArrayBuffer> {
    const { target } = this
    const tools = request.tools.slice(0, toolLimit(target))
    // The body's last field is the list that the history continues, so `]}` is cut off.
    const start = toJson(
      ADAPTERS[target.endpoint.dialect].body({ ...request, tools }, target),
    ).slice(0, -2)
    const history = this.#turns(request.messages).map((turn, index, { length }) => {
      const isMarked = index === length - 1 && target.workarounds.has('mark-last-block')
      const json = isMarked ? this.#encode(turn, true) : this.#encodeOnce(turn)
      return index === 0 && start.endsWith('[') ? json.subarray(1) : json
    })
    return Buffer.concat([Buffer.from(start), ...history, Buffer.from(']}')])
  }

  /** Leaves these messages' images out from now on. False if none was being sent. */
  dropImages(messages: readonly Message[]): boolean {
    const shown = messages.filter(
      (message) => message.role !== 'assistant' && message.images?.length && this.#shows(message),
    )
    for (const message of shown) {
      this.#withoutImages.add(message)
      this.#sendable.delete(message)
    }
    return shown.length > 0
  }

  /** The request as the provider is to see it, still in no dialect. */
  sendable(request: ModelRequest): ModelRequest {
    return { ...request, messages: this.#turns(request.messages).flat() }
  }

  #shows(message: Message): boolean {
    return this.target.facts.takesImages !== false && !this.#withoutImages.has(message)
  }

  /** A turn is a run of messages from one side: the model, or the person and the tools. */
  #turns(messages: readonly Message[]): Message[][] {
    const turns: Message[][] = []
    for (const original of messages) {
      if (!this.#sendable.has(original)) {
        this.#sendable.set(original, sendable(original, this.target, this.#shows(original)))
      }
      const message = this.#sendable.get(original)
      if (!message) continue
      const turn = turns.at(-1)
      if (turn && isReply(turn[0]) === isReply(message)) turn.push(message)
      else turns.push([message])
    }
    return turns
  }

  #encodeOnce(turn: Message[]): Buffer {
    const last = turn.at(-1) as Message
    const known = this.#written.get(last)
    if (known?.turn.every((message, index) => message === turn[index])) return known.json
    const json = this.#encode(turn, false)
    this.#written.set(last, { turn, json })
    return json
  }

  /** The turn's list items, each after a comma. */
  #encode(turn: Message[], isMarked: boolean): Buffer {
    const items = ADAPTERS[this.target.endpoint.dialect].encodeTurn(turn, this.target, isMarked)
    return Buffer.from(items.map((item) => `,${toJson(item)}`).join(''))
  }
}
