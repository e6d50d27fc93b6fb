import type { ToolCall } from '../../../shared/models.ts'
import { phrase } from '../../../shared/phrase.ts'
import type { Tokens } from '../catalog.ts'
import type { Draft, TextBlock, ThinkingBlock } from '../draft.ts'
import { brokenStream, refusal, StreamError, unknownStop, type WireError } from '../failure.ts'
import { parseObject } from '../json.ts'
import type { Ending } from '../model.ts'
import { chargedIn, type WithCharges } from '../usage.ts'
import type { CallFields, ReasoningFields } from './chat-request.ts'
import type { StreamReader } from './dialect.ts'
import { ThinkTags } from './think-tags.ts'

interface CallDelta extends CallFields {
  index?: number
  id?: string | null
  function?: { name?: string | null; arguments?: string | object | null }
}

/** Mistral's reasoning models send their content in parts. */
interface Part {
  text?: string
  thinking?: Part[]
}

interface Delta {
  content?: string | Part[] | null
  refusal?: string | null
  reasoning_content?: string | null
  reasoning?: string | null
  reasoning_details?: Record<string, unknown>[] | null
  encrypted_content?: string | null
  tool_calls?: CallDelta[] | null
}

type WireUsage = WithCharges<{
  prompt_tokens?: number
  completion_tokens?: number
  total_tokens?: number
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null
  prompt_cache_hit_tokens?: number
  cached_tokens?: number
}>

interface Chunk {
  error?: WireError | string | null
  usage?: WireUsage | null
  x_groq?: { usage?: WireUsage } | null
  choices?: { delta?: Delta | null; finish_reason?: string | null; usage?: WireUsage }[] | null
}

const textOf = (parts: Part[]) => parts.map(({ text }) => text).join('')

function tokensOf(usage: WireUsage): Tokens {
  const details = usage.prompt_tokens_details
  const cacheRead =
    details?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens || 0
  const cacheWrite = details?.cache_write_tokens ?? 0
  const input = Math.max(0, (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite)
  // Gemini and xAI count reasoning in the total alone.
  const beyondPrompt = (usage.total_tokens ?? 0) - (usage.prompt_tokens ?? Infinity)
  const output = Math.max(usage.completion_tokens ?? 0, beyondPrompt)
  return { input, cacheRead, cacheWrite, output }
}

/** OpenRouter streams each entry of `reasoning_details` in fragments, and wants it back whole. */
function mergeDetail(details: Record<string, unknown>[], fragment: Record<string, unknown>): void {
  const last = details.at(-1)
  const continues = last && last.type === fragment.type && last.index === fragment.index
  if (!continues || fragment.type === 'reasoning.encrypted') return void details.push(fragment)
  for (const [name, value] of Object.entries(fragment)) {
    const before = last[name]
    const isProse = (name === 'text' || name === 'summary') && typeof before === 'string'
    if (value) last[name] = isProse && typeof value === 'string' ? before + value : value
  }
}

export class ChatReader implements StreamReader {
  readonly #draft: Draft
  /** The newest call at each index, with which a delta that names no id goes on. */
  readonly #calls = new Map<number | undefined, ToolCall>()
  readonly #fields: ReasoningFields = {}
  readonly #content = new ThinkTags({
    onText: (text) => this.#takeText(text),
    onThinking: (text) => this.#takeThinking(text, { inContent: 'tags' }),
  })
  #text?: TextBlock
  #thinking?: ThinkingBlock
  #refusal = ''
  #finish?: string

  constructor(draft: Draft) {
    this.#draft = draft
  }

  read(data: string): boolean {
    if (data.trim() === '[DONE]') {
      this.#content.end()
      // Some servers never give a reason.
      if (this.#text || this.#calls.size > 0) this.#finish ??= 'stop'
      return true
    }
    const event = JSON.parse(data) as Chunk | [Chunk]
    const { error, choices, usage, x_groq: groq } = Array.isArray(event) ? event[0] : event
    const choice = choices?.[0]
    const counted = usage ?? choice?.usage ?? groq?.usage
    if (counted) {
      this.#draft.tokens = tokensOf(counted)
      this.#draft.charged = chargedIn(counted)
    }
    if (error) throw new StreamError(error)
    if (choice?.delta) this.#take(choice.delta)
    this.#finish = choice?.finish_reason || this.#finish
    return false
  }

  ending(): Ending | undefined {
    this.#content.end()
    if (/MALFORMED_FUNCTION_CALL/i.test(this.#finish ?? '')) {
      return { stop: 'bad-call', detail: 'The call was malformed.' }
    }
    // Together and Hugging Face have words of their own, and relays pass on Claude's and Gemini's.
    switch (this.#finish?.toLowerCase()) {
      case undefined:
        return undefined
      case 'stop':
      case 'eos':
      case 'eos_token':
      case 'stop_sequence':
      case 'end_turn':
      case 'tool_calls':
      case 'function_call':
      case 'tool_use':
        if (this.#refusal) return { stop: 'failed', problem: refusal(this.#refusal) }
        return this.#draft.complete()
      case 'length':
      case 'model_length':
      case 'max_tokens':
        return { stop: 'cut-off' }
      case 'model_context_window_exceeded':
        return { stop: 'overflow', problem: phrase('providers:error.contextFull') }
      case 'content_filter':
      case 'sensitive':
        return { stop: 'failed', problem: refusal(this.#refusal) }
      case 'error':
      case 'network_error':
      case 'insufficient_system_resource':
        throw brokenStream()
      default:
        return { stop: 'failed', problem: unknownStop(this.#finish!) }
    }
  }

  #take(delta: Delta): void {
    this.#takeReasoning(delta)
    const parts = Array.isArray(delta.content) ? delta.content : [{ text: delta.content ?? '' }]
    for (const { text, thinking } of parts) {
      if (thinking?.length) this.#takeThinking(textOf(thinking), { inContent: 'parts' })
      if (text) this.#content.add(text)
    }
    this.#refusal += delta.refusal ?? ''
    for (const call of delta.tool_calls ?? []) this.#takeCall(call)
  }

  #takeText(text: string): void {
    this.#text ??= this.#draft.open({ type: 'text', text: '' })
    this.#draft.append(this.#text, text)
  }

  #takeThinking(text: string | null | undefined, place: ReasoningFields): void {
    const fields = this.#fields
    if (!this.#thinking) {
      this.#thinking = { type: 'thinking', text: '', native: fields }
      this.#draft.blocks.unshift(this.#thinking)
    }
    if (text && !fields.field && !fields.inContent) Object.assign(fields, place)
    this.#draft.append(this.#thinking, text)
  }

  #takeReasoning(delta: Delta): void {
    const text = delta.reasoning_content || delta.reasoning
    if (!text && !delta.reasoning_details?.length && !delta.encrypted_content) return
    const fields = this.#fields
    this.#takeThinking(text, { field: delta.reasoning_content ? 'reasoning_content' : 'reasoning' })
    for (const part of delta.reasoning_details ?? []) {
      mergeDetail((fields.reasoning_details ??= []), part)
    }
    if (delta.encrypted_content) {
      fields.encrypted_content = (fields.encrypted_content ?? '') + delta.encrypted_content
    }
  }

  #takeCall({ index, id, function: part, extra_content }: CallDelta): void {
    const name = part?.name ?? ''
    const json = part?.arguments ?? ''
    const text = typeof json === 'string' ? json : JSON.stringify(json)
    let call = this.#calls.get(index)
    if (!call || (name && beginsAnother(call, id, text))) {
      call = this.#draft.open({ type: 'call', id: '', name, arguments: '' })
      this.#calls.set(index, call)
    }
    call.id ||= id ?? ''
    call.name ||= name
    if (extra_content) call.native = { extra_content } satisfies CallFields
    this.#draft.append(call, text)
  }
}

/** Some servers give all calls one index, or none. Others repeat the name in every delta. */
function beginsAnother(call: ToolCall, id: CallDelta['id'], text: string): boolean {
  if (id && call.id && id !== call.id && call.name) return true
  return text.startsWith('{') && parseObject(call.arguments) !== undefined
}
