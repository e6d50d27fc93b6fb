import type { Block } from '../../../shared/models.ts'
import type { Draft } from '../draft.ts'
import { refusal, StreamError, unknownStop, type WireError } from '../failure.ts'
import type { Ending } from '../model.ts'
import { chargedIn, type WithCharges } from '../usage.ts'
import type { StreamReader } from './dialect.ts'
import type { ItemFields } from './responses-request.ts'

interface Item {
  type: string
  id?: string
  phase?: string | null
  call_id?: string
  name?: string
  arguments?: string
  content?: { text?: string }[]
  summary?: unknown[]
  encrypted_content?: string | null
}

interface WireResponse {
  error?: WireError | null
  incomplete_details?: { reason?: string } | null
  output?: Item[] | null
  usage?: WithCharges<{
    input_tokens: number
    output_tokens: number
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number }
  }> | null
}

type Event =
  | { type: 'response.output_item.added'; output_index: number; item: Item }
  | { type: 'response.output_item.done'; output_index: number; item: Item }
  | { type: 'response.reasoning_summary_part.added'; output_index: number; summary_index: number }
  | {
      type: `response.${'output_text' | 'reasoning_text' | 'reasoning_summary_text' | 'function_call_arguments'}.delta`
      output_index: number
      delta: string
    }
  | { type: 'response.refusal.delta'; delta: string }
  | {
      type: 'response.completed' | 'response.incomplete' | 'response.failed'
      response: WireResponse
    }
  | { type: 'error'; error?: WireError; code?: string; message?: string }

function blockFor({ type, call_id: id = '', name = '' }: Item): Block | undefined {
  if (type === 'message') return { type: 'text', text: '' }
  if (type === 'reasoning') return { type: 'thinking', text: '' }
  return type === 'function_call' ? { type: 'call', id, name, arguments: '' } : undefined
}

export class ResponsesReader implements StreamReader {
  readonly #draft: Draft
  readonly #blocks = new Map<number, Block>()
  #refusal = ''
  #finish?: string

  constructor(draft: Draft) {
    this.#draft = draft
  }

  read(data: string): boolean {
    if (data === '[DONE]') return true
    const event = JSON.parse(data) as Event
    switch (event.type) {
      case 'error':
        throw new StreamError(event.error ?? { code: event.code, message: event.message })
      case 'response.failed':
        this.#count(event.response)
        throw new StreamError(event.response.error ?? {})
      case 'response.output_item.added':
        this.#blockAt(event.output_index, event.item)
        break
      case 'response.output_item.done':
        this.#close(this.#blockAt(event.output_index, event.item), event.item)
        break
      case 'response.reasoning_summary_part.added':
        if (event.summary_index) this.#draft.append(this.#blocks.get(event.output_index), '\n\n')
        break
      case 'response.output_text.delta':
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
      case 'response.function_call_arguments.delta':
        this.#draft.append(this.#blocks.get(event.output_index), event.delta)
        break
      case 'response.refusal.delta':
        this.#refusal += event.delta
        break
      case 'response.completed':
      case 'response.incomplete':
        this.#count(event.response)
        this.#takeLateReasoning(event.response)
        this.#finish = event.response.incomplete_details?.reason ?? event.type
    }
    return this.#finish !== undefined
  }

  ending(): Ending | undefined {
    if (this.#finish === undefined) return undefined
    if (this.#refusal || this.#finish === 'content_filter') {
      return { stop: 'failed', problem: refusal(this.#refusal) }
    }
    if (this.#finish === 'response.completed') return this.#draft.complete()
    if (this.#finish === 'max_output_tokens') return { stop: 'cut-off' }
    return { stop: 'failed', problem: unknownStop(this.#finish) }
  }

  #blockAt(index: number, item: Item): Block | undefined {
    const block = this.#blocks.get(index) ?? blockFor(item)
    if (block && !this.#blocks.has(index)) this.#blocks.set(index, this.#draft.open(block))
    return block
  }

  /** The finished item has the last word, and from some servers the only one. */
  #close(block: Block | undefined, item: Item): void {
    if (block?.type === 'call') block.arguments = item.arguments ?? block.arguments
    if (block?.type === 'text' && !block.text) {
      this.#draft.append(block, item.content?.map(({ text }) => text).join(''))
    }
    if (block && block.type !== 'thinking') {
      block.native = { id: item.id, phase: item.phase ?? undefined } satisfies ItemFields
    }
    if (block?.type === 'thinking' && item.encrypted_content) {
      const { type, id, summary = [], encrypted_content } = item
      block.native = { type, id, summary, encrypted_content }
    }
  }

  /** Azure may give the encrypted reasoning only with the whole response. */
  #takeLateReasoning({ output }: WireResponse): void {
    for (const [index, item] of (output ?? []).entries()) {
      const block = this.#blocks.get(index)
      if (block?.type === 'thinking' && !block.native) this.#close(block, item)
    }
  }

  #count({ usage }: WireResponse): void {
    if (!usage) return
    const cacheRead = usage.input_tokens_details?.cached_tokens ?? 0
    const cacheWrite = usage.input_tokens_details?.cache_write_tokens ?? 0
    const input = usage.input_tokens - cacheRead - cacheWrite
    this.#draft.tokens = { input, cacheRead, cacheWrite, output: usage.output_tokens }
    this.#draft.charged = chargedIn(usage)
  }
}
