import { randomUUID } from 'node:crypto'
import type { Block, ToolCall } from '../../shared/models.ts'
import type { Tokens } from './catalog.ts'
import { endsEarly } from './json.ts'
import type { Ending, Message, ModelRequest, ReplyObserver } from './model.ts'

export type TextBlock = Extract<Block, { type: 'text' }>
export type ThinkingBlock = Extract<Block, { type: 'thinking' }>

const isCall = (block: Block): block is ToolCall => block.type === 'call'

const hasCall = (history: readonly Message[], id: string) =>
  history.some((message) => message.role === 'tool' && message.callId === id)

/** A reply while it streams in. */
export class Draft {
  readonly blocks: Block[] = []
  tokens?: Tokens
  /** In dollars, where the provider says what it charges. */
  charged?: number
  readonly #observer: ReplyObserver

  constructor(observer: ReplyObserver) {
    this.#observer = observer
  }

  open<Opened extends Block>(block: Opened): Opened {
    this.blocks.push(block)
    if (block.type === 'call' && block.name) this.#observer.onCall(block.name)
    return block
  }

  append(block: Block | undefined, text: string | null | undefined): void {
    if (!block || !text) return
    if (block.type === 'call') block.arguments += text
    else block.text += text
    if (block.type === 'text') this.#observer.onText(text)
    if (block.type === 'thinking') this.#observer.onThinking(text)
  }

  /** The ending of a reply that the provider reports as finished. Some do so for a cut-off call. */
  complete(): Ending {
    const calls = this.blocks.filter(isCall)
    for (const call of calls) if (!call.arguments.trim()) call.arguments = '{}'
    return { stop: calls.some((call) => endsEarly(call.arguments)) ? 'cut-off' : 'complete' }
  }

  /** The blocks worth keeping. Some servers send no call ids, or the same ones in every reply. */
  finalBlocks({ messages, takenCallIds }: ModelRequest): Block[] {
    const taken = new Set([''])
    for (const call of this.blocks.filter(isCall)) {
      if (taken.has(call.id) || takenCallIds?.has(call.id) || hasCall(messages, call.id)) {
        call.id = `call_${randomUUID().replaceAll('-', '')}`
      }
      taken.add(call.id)
    }
    return this.blocks.filter((block) => block.type !== 'text' || block.text !== '')
  }
}
