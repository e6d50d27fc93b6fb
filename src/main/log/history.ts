import { isDeepStrictEqual } from 'node:util'
import type { Entry, EntryOf, StoredImage } from '../../shared/log.ts'
import type { Block, Image, ToolCall } from '../../shared/models.ts'
import { textIn } from '../../shared/replies.ts'
import { withoutBoundThinking } from '../model/bound-thinking.ts'
import type { Message, ModelRequest } from '../model/model.ts'
import { contextTokens } from '../model/usage.ts'
import * as notes from './notes.ts'

const BYTES_PER_TOKEN = 3
const TOKENS_PER_IMAGE = 1500
/** A smaller result is not worth dropping. */
const BULKY_TOKENS = 200
const CARRIED_IMAGES = 4
const WITHHELD_MESSAGE = '(The user took a message back before it was sent.)'

/** What the model was given to work from, as it was sent: a message, or a skill or attachment. */
export interface Briefing {
  kind: 'request' | 'material'
  text: string
}

type UserMessage = Extract<Message, { role: 'user' }>

const isCall = (block: Block): block is ToolCall => block.type === 'call'
export const callsIn = (blocks: readonly Block[]): ToolCall[] => blocks.filter(isCall)

/** By which a `screened` entry names a note. */
export const noteId = ({ seq }: Entry): string => `note ${seq}`

export const tokensOf = (text: string): number =>
  Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

function estimateTokens(message: Message): number {
  if (message.role === 'assistant') return tokensOf(JSON.stringify(message.blocks))
  return tokensOf(message.text) + (message.images?.length ?? 0) * TOKENS_PER_IMAGE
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

  /** The arguments of the checklist's latest call. */
  checklist: string | undefined
  /** The provider's count of the first request after each summary. */
  readonly sizesAfterSummaries: number[] = []

  #isJustSummarised = false
  readonly #unsent = new Map<string, { entry: EntryOf<'user'>; message: UserMessage }>()
  readonly #notes = new Map<string, UserMessage>()
  readonly #earlierBriefings: Briefing[] = []
  readonly #earlierImages: Image[] = []
  readonly #skillCallIds = new Set<string>()
  readonly #loadImage: (image: StoredImage) => Image | undefined
  /** The person's latest message, and what came with it, until the model replies. */
  #unanswered: UserMessage[] = []

  constructor(branch: readonly Entry[], loadImage: (image: StoredImage) => Image | undefined) {
    this.#loadImage = loadImage
    for (const entry of branch) this.add(entry)
  }

  get request(): ModelRequest {
    if (!this.context) throw new Error('A request needs a context entry before it.')
    return { system: this.context.system, tools: this.context.tools, messages: this.messages }
  }

  get awaitsReplyToImages(): boolean {
    return this.#unanswered.some(({ images = [] }) => images.length > 0)
  }

  /** All but the unanswered message, which a summary does not replace. */
  get briefings(): readonly Briefing[] {
    return this.#earlierBriefings
  }

  /** The results that could be dropped: all but skills, small ones, and the latest `recentTokens`. */
  oldBulkyResults(recentTokens: number): { callIds: string[]; savedTokens: number } {
    // The results of the last reply have not been read yet.
    const lastReply = this.messages.findLastIndex(({ role }) => role === 'assistant')
    const found = { callIds: [] as string[], savedTokens: 0 }
    let newer = 0
    for (const [index, message] of [...this.messages.entries()].reverse()) {
      const tokens = estimateTokens(message)
      const isOld = index < lastReply && newer >= recentTokens
      newer += tokens
      if (!isOld || message.role !== 'tool' || tokens < BULKY_TOKENS) continue
      if (this.#skillCallIds.has(message.callId)) continue
      found.callIds.push(message.callId)
      found.savedTokens += tokens - tokensOf(notes.RESULT_DROPPED)
    }
    return found
  }

  add(entry: Entry): void {
    switch (entry.type) {
      case 'context':
        return this.#setContext(entry)
      case 'user':
        return this.#addRequest(entry)
      case 'screened':
        return this.#screen(entry)
      case 'assistant':
        return this.#addReply(entry)
      case 'result':
        return this.#addResult(entry)
      case 'note':
        if (entry.about === 'mode') this.modeNote = entry.text
        if (entry.about === 'message') this.#unanswered.push({ role: 'user', text: entry.text })
        return this.#addNote(entry, entry.text)
      case 'instructions':
        this.instructions.set(entry.path, entry.text)
        return this.#say({ role: 'user', text: notes.instructions(entry.path, entry.text) })
      case 'undo':
        if (entry.told === '') return
        return this.#addNote(entry, entry.told ?? notes.undone(entry))
      case 'edited':
        return entry.told ? this.#say({ role: 'user', text: entry.told }) : undefined
      case 'compaction':
        return this.#restartFrom(entry)
      case 'pruned':
        return this.#dropResults(new Set(entry.callIds))
      case 'spent':
      case 'replaced':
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
    const [call] = this.openCalls
    this.openCalls = this.openCalls.slice(1)
    if (outcome === 'done' && call?.name === 'checklist') this.checklist = call.arguments
    if (outcome === 'done' && call?.name === 'skill') {
      this.#skillCallIds.add(callId)
      this.#earlierBriefings.push({ kind: 'material', text })
    }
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
    // The same head is logged again only after the provider has rejected earlier thinking.
    const isRejected =
      entry.system === this.context?.system && isDeepStrictEqual(entry.tools, this.context.tools)
    this.context = entry
    this.messages = this.messages.map((message) => withoutBoundThinking(message, isRejected))
  }

  #addRequest(entry: EntryOf<'user'>): void {
    const text = notes.personMessage(entry)
    const message = { role: 'user' as const, text, images: this.#images(entry.images) }
    this.#fileUnanswered()
    if (this.#earlierBriefings.length > 0) this.canShrink = true
    this.#unanswered = [message]
    this.#unsent.set(entry.id, { entry, message })
    this.#say(message)
  }

  #addNote(entry: Entry, text: string): void {
    const message = { role: 'user' as const, text }
    this.#notes.set(noteId(entry), message)
    this.#say(message)
  }

  /** Changes a message that has not been sent yet, in every place that holds it. */
  #screen({ id, text }: EntryOf<'screened'>): void {
    const note = this.#notes.get(id)
    if (note && text) note.text = text
    const { entry, message } = this.#unsent.get(id) ?? {}
    if (!entry || !message) return
    const sent = text === null ? WITHHELD_MESSAGE : notes.personMessage({ ...entry, text })
    for (const briefing of this.#earlierBriefings) {
      if (briefing.text === message.text) briefing.text = sent
    }
    message.text = sent
    if (text !== null) return
    const kept = this.#earlierImages.filter((image) => !message.images?.includes(image))
    this.#earlierImages.splice(0, Infinity, ...kept)
    message.images = undefined
  }

  #fileUnanswered(): void {
    for (const [index, { text, images = [] }] of this.#unanswered.splice(0).entries()) {
      this.#earlierBriefings.push({ kind: index === 0 ? 'request' : 'material', text })
      this.#earlierImages.push(...images)
    }
  }

  #dropResults(callIds: ReadonlySet<string>): void {
    this.messages = this.messages.map((message) => {
      if (message.role !== 'tool' || !callIds.has(message.callId))
        return withoutBoundThinking(message)
      const dropped = { ...message, text: notes.RESULT_DROPPED, images: undefined }
      this.tokens = Math.max(0, this.tokens + estimateTokens(dropped) - estimateTokens(message))
      return dropped
    })
  }

  #addReply({ blocks, origin, usage }: EntryOf<'assistant'>): void {
    const calls = callsIn(blocks)
    if (calls.length === 0 && !textIn(blocks).trim()) return
    this.#say({ role: 'assistant', blocks, origin })
    this.#unsent.clear()
    this.openCalls = calls
    this.canShrink = true
    this.#fileUnanswered()
    const counted = usage ? contextTokens(usage) : 0
    if (usage && counted > 0) this.tokens = counted + usage.output
    if (this.#isJustSummarised) this.sizesAfterSummaries.push(counted || this.tokens)
    this.#isJustSummarised = false
  }

  #restartFrom({ summary, carried }: EntryOf<'compaction'>): void {
    this.#isJustSummarised = true
    this.messages = []
    this.openCalls = []
    this.tokens = tokensOf(JSON.stringify(this.context ?? ''))
    this.canShrink = false
    for (const [path, text] of this.instructions) {
      this.#push({ role: 'user', text: notes.instructions(path, text) })
    }
    if (this.modeNote) this.#push({ role: 'user', text: this.modeNote })
    // A version 1 entry carries nothing over, and was sent with the latest request.
    const latest = this.#earlierBriefings.findLast(({ kind }) => kind === 'request')
    const restated = carried ?? notes.latestRequest(this.#unanswered[0] ? undefined : latest?.text)
    const images = this.#earlierImages.slice(-CARRIED_IMAGES)
    this.#push({ role: 'user', text: notes.summarised(summary, restated), images })
    for (const message of this.#unanswered) this.#push(message)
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
