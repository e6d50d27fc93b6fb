import type {
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawContentBlockStartEvent,
  RawMessageDeltaEvent,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages'
import type { Block } from '../../../shared/models.ts'
import { phrase } from '../../../shared/phrase.ts'
import type { Draft } from '../draft.ts'
import { Failure, refusal, StreamError, unknownStop, type WireError } from '../failure.ts'
import type { Ending } from '../model.ts'
import { isClaude, type Target } from '../target.ts'
import type { StreamReader } from './dialect.ts'
import type { ThinkingProof } from './messages-request.ts'

type Event = RawMessageStreamEvent | { type: 'error'; error: WireError }

interface OpenBlock {
  block: Block
  signature: string
  /** Some servers put a call's whole input into the event that starts it. */
  input?: unknown
}

export class MessagesReader implements StreamReader {
  readonly #draft: Draft
  readonly #needsSignature: boolean
  readonly #open = new Map<number, OpenBlock>()
  #stop?: RawMessageDeltaEvent['delta']
  #isOver = false

  constructor(draft: Draft, target: Target) {
    this.#draft = draft
    // Other makers' own endpoints may sign nothing, and still want their thinking back.
    this.#needsSignature = isClaude(target) || target.endpoint.preset.id === 'custom'
  }

  read(data: string): boolean {
    if (data === '[DONE]') return true
    const event = JSON.parse(data) as Event
    switch (event.type) {
      case 'error':
        throw new StreamError(event.error)
      case 'message_start':
        this.#count(event.message.usage)
        break
      case 'content_block_start':
        this.#start(event)
        break
      case 'content_block_delta':
        this.#extend(this.#open.get(event.index), event.delta)
        break
      case 'content_block_stop':
        this.#close(this.#open.get(event.index))
        break
      case 'message_delta':
        if (event.delta.stop_reason) this.#stop = event.delta
        this.#count(event.usage)
        break
      case 'message_stop':
        this.#isOver = true
    }
    return this.#isOver
  }

  ending(): Ending | undefined {
    if (!this.#isOver || !this.#stop?.stop_reason) return undefined
    switch (this.#stop.stop_reason) {
      case 'end_turn':
      case 'stop_sequence':
      case 'tool_use':
        return this.#draft.complete()
      case 'max_tokens':
        return { stop: 'cut-off' }
      case 'pause_turn':
        return { stop: 'paused' }
      case 'model_context_window_exceeded':
        return { stop: 'overflow', problem: phrase('providers:error.contextFull') }
      case 'refusal':
        return { stop: 'failed', problem: refusal(this.#stop.stop_details?.explanation) }
      case 'schema_enforcement_failed':
        this.#draft.blocks.length = 0
        throw new Failure('malformed', undefined, { attempts: 2 })
      default:
        return { stop: 'failed', problem: unknownStop(this.#stop.stop_reason) }
    }
  }

  #start({ index, content_block: start }: RawContentBlockStartEvent): void {
    const open = (block: Block, text?: string, rest?: Partial<OpenBlock>) => {
      this.#open.set(index, { block: this.#draft.open(block), signature: '', ...rest })
      this.#draft.append(block, text)
    }
    if (start.type === 'text') open({ type: 'text', text: '' }, start.text)
    else if (start.type === 'thinking') {
      open({ type: 'thinking', text: '' }, start.thinking, { signature: start.signature || '' })
    } else if (start.type === 'redacted_thinking') {
      open({ type: 'thinking', text: '', native: { redacted: start.data } satisfies ThinkingProof })
    } else if (start.type === 'tool_use') {
      const { id, name, input } = start
      open({ type: 'call', id: id || '', name: name || '', arguments: '' }, '', { input })
    }
  }

  #extend(open: OpenBlock | undefined, delta: RawContentBlockDelta): void {
    if (!open) return
    if (delta.type === 'text_delta') this.#draft.append(open.block, delta.text)
    else if (delta.type === 'thinking_delta') this.#draft.append(open.block, delta.thinking)
    else if (delta.type === 'input_json_delta') this.#draft.append(open.block, delta.partial_json)
    else if (delta.type === 'signature_delta') open.signature += delta.signature
  }

  #close(open: OpenBlock | undefined): void {
    if (!open) return
    const { block, signature, input } = open
    if (block.type === 'call') block.arguments ||= JSON.stringify(input ?? {})
    if (block.type === 'thinking' && (signature || !this.#needsSignature)) {
      block.native ??= { signature } satisfies ThinkingProof
    }
  }

  /** The counts are cumulative, and a later event may leave out or zero those that it had. */
  #count(usage: Partial<MessageDeltaUsage> | undefined): void {
    if (!usage) return
    const before = this.#draft.tokens
    this.#draft.tokens = {
      input: usage.input_tokens || (before?.input ?? 0),
      cacheRead: usage.cache_read_input_tokens || (before?.cacheRead ?? 0),
      cacheWrite: usage.cache_creation_input_tokens || (before?.cacheWrite ?? 0),
      output: usage.output_tokens || (before?.output ?? 0),
    }
  }
}
