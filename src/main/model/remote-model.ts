import { setTimeout as sleep } from 'node:timers/promises'
import type { Origin, Retry } from '../../shared/models.ts'
import { costOf, type Tokens } from './catalog.ts'
import { Client } from './client.ts'
import { ADAPTERS } from './dialects/index.ts'
import { Draft } from './draft.ts'
import { isAnthropic } from './endpoint.ts'
import { type Failure, failureOf } from './failure.ts'
import type { Ending, Model, ModelRequest, Reply, ReplyObserver } from './model.ts'
import { RequestWriter } from './request-writer.ts'
import { streamReply } from './stream-reply.ts'
import { isClaude, type Target, type Workaround, workaroundsFor } from './target.ts'

export interface Timing {
  /** How long a provider may send nothing. */
  idleMs: number
  /** The first wait between attempts. Each later one is twice as long. */
  backoffMs: number
}

/** With the newest message marked, Claude leaves only a few tokens of a request uncached. */
const MAX_UNCACHED_TOKENS = 8000

/** A local server is silent while it reads the prompt, and OpenAI's models while they reason. */
const defaultTiming = ({ endpoint }: Target): Timing => ({
  idleMs: endpoint.preset.isLocal || endpoint.dialect === 'responses' ? 600_000 : 120_000,
  backoffMs: 500,
})

async function wait(retry: Retry, observer: ReplyObserver, signal: AbortSignal): Promise<void> {
  observer.onRetry(retry)
  await sleep(Math.max(0, retry.resumesAt - Date.now()) + 1, undefined, { signal }).catch(() => {})
  observer.onRetry(null)
}

/** A model behind an HTTP API, with the one retry loop. */
export class RemoteModel implements Model {
  readonly origin: Origin
  readonly contextWindow: number | null
  readonly takesImages: boolean
  readonly #client: Client
  readonly #timing: Timing
  #writer: RequestWriter

  constructor(target: Target, fetch: typeof globalThis.fetch, timing = defaultTiming(target)) {
    const { providerId, endpoint, facts } = target
    this.origin = { providerId, dialect: endpoint.dialect, model: facts.id }
    this.contextWindow = facts.contextWindow ?? null
    this.takesImages = facts.takesImages ?? true
    this.#client = new Client(endpoint, fetch)
    this.#timing = timing
    this.#writer = new RequestWriter(target)
  }

  async reply(request: ModelRequest, observer: ReplyObserver, signal: AbortSignal): Promise<Reply> {
    for (let attempt = 1; !signal.aborted;) {
      const draft = new Draft(observer)
      const writer = this.#writer
      try {
        const ending = await this.#attempt(request, draft, signal)
        return this.#finish(ending, draft, request)
      } catch (error) {
        if (signal.aborted) return this.#finish({ stop: 'stopped' }, draft, request)
        const failure = failureOf(error, writer.target.endpoint)
        const isAdapted = () => writer !== this.#writer || this.#adapt(failure, request)
        if (failure.handling.serverMessage && draft.blocks.length === 0 && isAdapted()) continue
        const { stop = 'failed', attempts = 1 } = failure.handling
        if (attempt >= attempts) {
          return this.#finish({ stop, problem: failure.phrase }, draft, request)
        }
        await wait(this.#retryAfter(failure, attempt++), observer, signal)
      }
    }
    return { stop: 'stopped', blocks: [] }
  }

  #attempt(request: ModelRequest, draft: Draft, signal: AbortSignal): Promise<Ending> {
    const { target } = this.#writer
    return streamReply({
      client: this.#client,
      body: this.#writer.write(request),
      reader: ADAPTERS[target.endpoint.dialect].reader(draft, target),
      idleMs: this.#timing.idleMs,
      signal,
    })
  }

  #retryAfter({ handling, phrase }: Failure, attempt: number): Retry {
    const backoff = this.#timing.backoffMs * 2 ** (attempt - 1) * (1 + Math.random() / 4)
    return {
      attempt: attempt + 1,
      maxAttempts: handling.attempts ?? 1,
      resumesAt: Date.now() + Math.ceil(Math.max(handling.waitMs ?? 0, backoff)),
      cause: phrase,
    }
  }

  /** "Compatible" servers differ in what they accept. True if the request was changed. */
  #adapt({ handling: { serverMessage = '' } }: Failure, request: ModelRequest): boolean {
    const isAboutImages = /image|\bvision|multi-?modal/i.test(serverMessage)
    if (isAboutImages && this.#writer.dropImages(request.messages)) return true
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

  #finish(ending: Ending, draft: Draft, request: ModelRequest): Reply {
    const { tokens } = draft
    if (tokens) this.#checkCaching(tokens)
    const usage = tokens && { ...tokens, cost: costOf(tokens, this.#writer.target.facts) }
    return { ...ending, blocks: draft.finalBlocks(request), usage }
  }
}
