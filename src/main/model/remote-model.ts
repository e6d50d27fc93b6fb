import { setTimeout as sleep } from 'node:timers/promises'
import type { Block, Origin, Retry } from '../../shared/models.ts'
import { phrase } from '../../shared/phrase.ts'
import { promptTokens, type Tokens, wireName } from './catalog.ts'
import { Client } from './client.ts'
import { ADAPTERS } from './dialects/index.ts'
import { Draft } from './draft.ts'
import { isAnthropic, isNearby } from './endpoint.ts'
import { type Failure, failureOf } from './failure.ts'
import { LocalServer } from './local-server.ts'
import type { Ending, Model, ModelRequest, Reply, ReplyObserver } from './model.ts'
import { RequestWriter } from './request-writer.ts'
import { type RefusedTools, SendableTools } from './sendable-tools.ts'
import { streamReply } from './stream-reply.ts'
import { isClaude, type Target, toolLimit, type Workaround, workaroundsFor } from './target.ts'
import { usageOf } from './usage.ts'

export interface Timing {
  /** How long a provider may send nothing. */
  idleMs: number
  /** The first wait between attempts. Each later one is twice as long, up to 30 seconds. */
  backoffMs: number
}

const LONGEST_BACKOFF_MS = 30_000
const MAX_NAMES = 20

/** With the newest message marked, Claude leaves only a few tokens of a request uncached. */
const MAX_UNCACHED_TOKENS = 8000

/** A local server is silent while it reads the prompt, and OpenAI's models while they reason. */
export const defaultTiming = ({ endpoint }: Target): Timing => ({
  idleMs:
    endpoint.preset.isLocal || isNearby(endpoint) || endpoint.dialect === 'responses'
      ? 600_000
      : 120_000,
  backoffMs: 500,
})

async function wait(retry: Retry, observer: ReplyObserver, signal: AbortSignal): Promise<void> {
  observer.onRetry(retry)
  await sleep(Math.max(0, retry.resumesAt - Date.now()) + 1, undefined, { signal }).catch(() => {})
  observer.onRetry(null)
}

function endingOf({ handling: { stop = 'failed' }, phrase: problem }: Failure): Ending {
  return stop === 'bad-call' ? { stop, detail: String(problem.params?.detail) } : { stop, problem }
}

/** A model behind an HTTP API, with the one retry loop. */
export class RemoteModel implements Model {
  readonly origin: Origin
  readonly takesImages: boolean
  readonly #client: Client
  readonly #timing: Timing
  readonly #server: LocalServer
  /** The lists of tools that the person knows to be too long. */
  readonly #reportedTools = new WeakSet<ModelRequest['tools']>()
  readonly #refusedTools: RefusedTools = new Set()
  /** For each list of tools, the refused ones that the person knows of. */
  readonly #reportedRefusals = new WeakMap<ModelRequest['tools'], string[]>()
  #writer: RequestWriter

  constructor(target: Target, fetch: typeof globalThis.fetch, timing = defaultTiming(target)) {
    const { providerId, endpoint, facts } = target
    this.origin = { providerId, dialect: endpoint.dialect, model: facts.id }
    this.takesImages = facts.takesImages ?? true
    this.#client = new Client(endpoint, fetch)
    this.#server = new LocalServer(this.#client, wireName(facts.id))
    this.#timing = timing
    this.#writer = new RequestWriter(target)
  }

  get contextWindow(): number | null {
    const sizes = [this.#writer.target.facts.contextWindow, this.#server.contextWindow]
    return sizes.some(Boolean) ? Math.min(...sizes.map((size) => size ?? Infinity)) : null
  }

  async reply(asked: ModelRequest, observer: ReplyObserver, signal: AbortSignal): Promise<Reply> {
    this.#reportExtraTools(asked, observer)
    const tools = new SendableTools(asked.tools, this.#refusedTools)
    const drafts: Draft[] = []
    const causes: string[] = []
    while (!signal.aborted) {
      const draft = new Draft(observer)
      const writer = this.#writer
      const request = { ...asked, tools: tools.list }
      drafts.push(draft)
      const finish = (ending: Ending) => this.#finish(ending, draft.finalBlocks(request), drafts)
      try {
        const ending = await this.#attempt(request, draft, signal)
        tools.accepted()
        this.#reportRefusedTools(asked, tools.leftOut, observer)
        return finish(ending)
      } catch (error) {
        if (signal.aborted) return finish({ stop: 'stopped' })
        const failure = failureOf(error, writer.target.endpoint)
        const { serverMessage, attempts = 1 } = failure.handling
        const isAdapted = () =>
          writer !== this.#writer ||
          tools.adapt(serverMessage ?? '') ||
          this.#adapt(failure, request, observer)
        if (serverMessage && draft.blocks.length === 0 && isAdapted()) continue
        // Each cause has its own attempts, so that a rate limit does not use up a broken stream's.
        causes.push(failure.phrase.key)
        const times = causes.filter((cause) => cause === failure.phrase.key).length
        if (times >= attempts) return finish(endingOf(failure))
        await wait(this.#retryAfter(failure, times, causes.length), observer, signal)
      }
    }
    return this.#finish({ stop: 'stopped' }, [], drafts)
  }

  async #attempt(request: ModelRequest, draft: Draft, signal: AbortSignal): Promise<Ending> {
    const writer = this.#writer
    const server = this.#server
    const wasKnown = server.kind !== undefined
    if (wasKnown) await server.check(writer.sendable(request), signal)
    const ending = await streamReply({
      client: this.#client,
      body: writer.write(request),
      reader: ADAPTERS[writer.target.endpoint.dialect].reader(draft, writer.target),
      idleMs: this.#timing.idleMs,
      onAnswer: (headers, head) => server.recognise(headers, head),
      signal,
    })
    if (!server.kind) return ending
    const sent = writer.sendable(request)
    // The reply that gave the server away may be to a prompt without the task.
    if (!wasKnown) await server.check(sent, signal)
    if (draft.tokens) server.count(sent, promptTokens(draft.tokens))
    return ending
  }

  #reportExtraTools({ tools }: ModelRequest, observer: ReplyObserver): void {
    const limit = toolLimit(this.#writer.target)
    if (tools.length <= limit || !observer.onNotice || this.#reportedTools.has(tools)) return
    this.#reportedTools.add(tools)
    const names = tools.slice(limit).map(({ name }) => name)
    const params = {
      limit,
      total: tools.length,
      names: [...names.slice(0, MAX_NAMES), ...(names.length > MAX_NAMES ? ['…'] : [])].join(', '),
    }
    observer.onNotice(phrase('providers:tooManyTools', params))
  }

  #reportRefusedTools({ tools }: ModelRequest, names: string[], observer: ReplyObserver): void {
    const fresh = names.filter((name) => !this.#reportedRefusals.get(tools)?.includes(name))
    if (fresh.length === 0 || !observer.onNotice) return
    this.#reportedRefusals.set(tools, names)
    observer.onNotice(phrase('extensions:toolsRefused', { names: fresh.join(', ') }))
  }

  /** After `failures` in all, of which `times` had this cause. */
  #retryAfter({ handling, phrase: cause }: Failure, times: number, failures: number): Retry {
    const backoff = Math.min(this.#timing.backoffMs * 2 ** (times - 1), LONGEST_BACKOFF_MS)
    const waitMs = Math.max(handling.waitMs ?? 0, backoff * (1 + Math.random() / 4))
    return {
      attempt: failures + 1,
      maxAttempts: failures - times + (handling.attempts ?? 1),
      resumesAt: Date.now() + Math.ceil(waitMs),
      cause,
    }
  }

  /** "Compatible" servers differ in what they accept. True if the request was changed. */
  #adapt(
    { handling: { serverMessage = '' } }: Failure,
    request: ModelRequest,
    observer: ReplyObserver,
  ): boolean {
    const isAboutImages = /image|\bvision|multi-?modal/i.test(serverMessage)
    if (isAboutImages && this.#writer.dropImages(request.messages)) {
      observer.onNotice?.(phrase('thread:imageRefused'))
      return true
    }
    const rejected = this.#writer.write(request)
    return workaroundsFor(serverMessage).some((workaround) => {
      const writer = this.#writerWith(workaround)
      if (writer.write(request).equals(rejected)) return false
      this.#writer = writer
      return true
    })
  }

  #writerWith(workaround: Workaround): RequestWriter {
    const { target } = this.#writer
    if (target.workarounds.has(workaround)) return this.#writer
    return new RequestWriter({
      ...target,
      workarounds: new Set([...target.workarounds, workaround]),
    })
  }

  /** A relay to Claude may drop the top-level cache marker, which multiplies the bill. */
  #checkCaching({ input, cacheRead, cacheWrite }: Tokens): void {
    const { target } = this.#writer
    const isIgnored = input > MAX_UNCACHED_TOKENS && cacheRead + cacheWrite > 0
    if (isIgnored && isClaude(target) && !isAnthropic(target.endpoint)) {
      this.#writer = this.#writerWith('mark-last-block')
    }
  }

  #finish(ending: Ending, blocks: Block[], drafts: Draft[]): Reply {
    const tokens = drafts.at(-1)?.tokens
    if (tokens) this.#checkCaching(tokens)
    return {
      ...ending,
      blocks: ending.stop === 'bad-call' ? blocks.filter(({ type }) => type !== 'call') : blocks,
      usage: usageOf(drafts, this.#writer.target.facts),
    }
  }
}
