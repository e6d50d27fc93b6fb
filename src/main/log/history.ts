import type { Entry, EntryOf, StoredImage } from '../../shared/log.ts'
import type { Block, Image, ToolCall } from '../../shared/models.ts'
import { textIn } from '../../shared/replies.ts'
import type { Message, ModelRequest } from '../model/model.ts'
import * as notes from './notes.ts'

const BYTES_PER_TOKEN = 3
const TOKENS_PER_IMAGE = 1500

const isCall = (block: Block): block is ToolCall => block.type === 'call'
export const callsIn = (blocks: readonly Block[]): ToolCall[] => blocks.filter(isCall)

const tokensOf = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

function estimateTokens(message: Message): number {
  if (message.role === 'assistant') return tokensOf(JSON.stringify(message.blocks))
  return tokensOf(message.text) + (message.images?.length ?? 0) * TOKENS_PER_IMAGE
}

/** Signed thinking is bound to the request's head. Chat's plain reasoning must always go back. */
function withoutBoundThinking(message: Message): Message {
  if (message.role !== 'assistant' || message.origin.dialect === 'chat') return message
  return { ...message, blocks: message.blocks.filter((block) => block.type !== 'thinking') }
}

/**
 * What the model is sent, built entry by entry. It is valid whatever the log has lost: each call
 * has one result, right after it.
 */
export class History {
  context: EntryOf<'context'> | undefined
  messages: Message[] = []
  /** How much of the model's context the next request takes: its last count, plus an estimate. */
  tokens = 0
  /** The latest text of each instruction file that the model has been given, by path. */
  readonly instructions = new Map<string, string>()
  modeNote: string | undefined
  /** The calls of the last reply that have no result yet. */
  openCalls: ToolCall[] = []
  /** False right after a compaction, when another would gain nothing. */
  canShrink = false

  readonly #loadImage: (image: StoredImage) => Image | undefined
  /** The person's latest message, and what came with it. */
  #latest: { text: string; messages: Message[]; isAnswered: boolean } | undefined

  constructor(branch: readonly Entry[], loadImage: (image: StoredImage) => Image | undefined) {
    this.#loadImage = loadImage
    for (const entry of branch) this.add(entry)
  }

  get request(): ModelRequest {
    if (!this.context) throw new Error('A request needs a context entry before it.')
    return { system: this.context.system, tools: this.context.tools, messages: this.messages }
  }

  add(entry: Entry): void {
    switch (entry.type) {
      case 'context':
        return this.#setContext(entry)
      case 'user':
        return this.#addRequest(entry)
      case 'assistant':
        return this.#addReply(entry)
      case 'result':
        return this.#addResult(entry)
      case 'note':
        if (entry.about === 'mode') this.modeNote = entry.text
        if (entry.about === 'message')
          this.#latest?.messages.push({ role: 'user', text: entry.text })
        return this.#say({ role: 'user', text: entry.text })
      case 'instructions':
        this.instructions.set(entry.path, entry.text)
        return this.#say({ role: 'user', text: notes.instructions(entry.path, entry.text) })
      case 'undo':
        return this.#say({ role: 'user', text: notes.undone(entry) })
      case 'compaction':
        return this.#restartFrom(entry.summary)
      case 'settings':
      case 'queued':
      case 'withdrawn':
      case 'decision':
      case 'secret':
      case 'notice':
      case 'swept':
      case 'rewind':
        return
    }
  }

  /** Only a call's first result counts. */
  #addResult({ callId, text, outcome, images }: EntryOf<'result'>): void {
    const index = this.openCalls.findIndex((call) => call.id === callId)
    if (index < 0) return
    this.#closeCalls(index)
    this.openCalls = this.openCalls.slice(1)
    this.#push({
      role: 'tool',
      callId,
      text,
      isError: outcome !== 'done',
      images: this.#images(images),
    })
  }

  #setContext(entry: EntryOf<'context'>): void {
    if (!this.context) this.tokens += tokensOf(JSON.stringify(entry))
    this.context = entry
    this.messages = this.messages.map(withoutBoundThinking)
  }

  #addRequest(entry: EntryOf<'user'>): void {
    const text = notes.personMessage(entry)
    const message = { role: 'user' as const, text, images: this.#images(entry.images) }
    if (this.#latest) this.canShrink = true
    this.#latest = { text, messages: [message], isAnswered: false }
    this.#say(message)
  }

  #addReply({ blocks, origin, usage }: EntryOf<'assistant'>): void {
    const calls = callsIn(blocks)
    if (calls.length === 0 && !textIn(blocks).trim()) return
    this.#say({ role: 'assistant', blocks, origin })
    this.openCalls = calls
    this.canShrink = true
    if (this.#latest) this.#latest.isAnswered = true
    const counted = usage ? usage.input + usage.cacheRead + usage.cacheWrite : 0
    if (usage && counted > 0) this.tokens = counted + usage.output
  }

  #restartFrom(summary: string): void {
    const request = this.#latest
    this.messages = []
    this.openCalls = []
    this.tokens = tokensOf(JSON.stringify(this.context ?? ''))
    this.canShrink = false
    for (const [path, text] of this.instructions) {
      this.#push({ role: 'user', text: notes.instructions(path, text) })
    }
    if (this.modeNote) this.#push({ role: 'user', text: this.modeNote })
    const answered = request?.isAnswered ? request.text : undefined
    this.#push({ role: 'user', text: notes.summarised(summary, answered) })
    if (request && !request.isAnswered) for (const message of request.messages) this.#push(message)
  }

  /** Adds a message that is not a result. */
  #say(message: Message): void {
    this.#closeCalls(this.openCalls.length)
    this.#push(message)
  }

  #closeCalls(count: number): void {
    for (const { id } of this.openCalls.slice(0, count)) {
      this.#push({ role: 'tool', callId: id, text: notes.OUTCOME_UNKNOWN, isError: true })
    }
    this.openCalls = this.openCalls.slice(count)
  }

  #push(message: Message): void {
    this.messages.push(message)
    this.tokens += estimateTokens(message)
  }

  #images(stored: StoredImage[] | undefined): Image[] | undefined {
    return stored?.flatMap((image) => this.#loadImage(image) ?? [])
  }
}
