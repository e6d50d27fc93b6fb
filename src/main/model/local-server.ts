import { z } from 'zod'
import { type Client, readText } from './client.ts'
import { rootUrl } from './endpoint.ts'
import { Failure, failureOf } from './failure.ts'
import { parseObject, toJson } from './json.ts'
import type { Message, ModelRequest } from './model.ts'

/** The system prompt and the tools take a quarter of this, and a summary needs room too. */
const SMALLEST_CONTEXT = 8000
const OLLAMA_PORT = '11434'
const TIMEOUT_MS = 5000
/** What a chat template may put around one message. */
const TOKENS_AROUND_MESSAGE = 50

const size = z.int().positive().optional().catch(undefined)
const ollamaModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: size })),
})
const listedModels = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      loaded_context_length: size,
      meta: z.object({ n_ctx: size }).nullish(),
    }),
  ),
})

const KINDS = ['ollama', 'llamacpp', 'lmstudio'] as const
type Kind = (typeof KINDS)[number]

const ollamaName = (name: string) => name.toLowerCase().replace(/:latest$/, '')

function ollamaMessage(message: Message): object {
  if (message.role !== 'assistant') {
    const images = message.images?.map(({ base64 }) => base64)
    return { role: message.role, content: message.text, images }
  }
  const textOf = (type: string) =>
    message.blocks.map((block) => (block.type === type && 'text' in block ? block.text : ''))
  const calls = message.blocks
    .filter((block) => block.type === 'call')
    .map((call) => ({ function: { name: call.name, arguments: parseObject(call.arguments) } }))
  const [content, thinking] = ['text', 'thinking'].map((type) => textOf(type).join(''))
  return { role: 'assistant', content, thinking, tool_calls: calls }
}

/**
 * A local server's context is a setting of its own, whatever the model could do, and can change
 * at any restart. So it is read before each request.
 */
export class LocalServer {
  contextWindow: number | undefined
  kind: Kind | undefined
  readonly #client: Client
  readonly #model: string
  /** The tokens of a request, by its last message. */
  readonly #counted = new WeakMap<Message, number>()
  /** Ollama passes some models on to its cloud, and never lists them as loaded. */
  #canLoad = true

  constructor(client: Client, model: string) {
    this.#client = client
    this.#model = model
    const { preset, baseUrl } = client.endpoint
    const isOllama = new URL(baseUrl).port === OLLAMA_PORT
    this.kind = isOllama ? 'ollama' : KINDS.find((kind) => kind === preset.id)
  }

  /** At any other address, a server is known by its answer, and none is asked on a guess. */
  recognise(headers: Headers, head: string): void {
    if (headers.get('server') === 'llama.cpp') this.kind = 'llamacpp'
    else if (head.includes('"system_fingerprint":"fp_ollama"')) this.kind = 'ollama'
  }

  count({ messages }: ModelRequest, tokens: number): void {
    const last = messages.at(-1)
    if (last && tokens > 0) this.#counted.set(last, tokens)
  }

  /** Throws if the context is too small to work in, or if Ollama would cut the request silently. */
  async check(request: ModelRequest, signal: AbortSignal): Promise<void> {
    const tokens = await this.#readSize(signal)
    if (tokens === undefined) return
    if (tokens < SMALLEST_CONTEXT) throw new Failure(`smallContext.${this.kind}`, { tokens })
    this.contextWindow = tokens
    if (this.kind === 'ollama' && this.#mostTokens(request) > tokens) {
      await this.#askIfFits(request, signal)
    }
  }

  async #readSize(signal: AbortSignal): Promise<number | undefined> {
    if (this.kind === 'ollama') return this.#readOllamaSize(signal)
    const path = this.kind === 'lmstudio' ? '/api/v0/models' : '/v1/models'
    const models = listedModels.safeParse(await this.#get(path, signal)).data?.data ?? []
    // With one model, llama.cpp answers to any name.
    const model = models.length === 1 ? models[0] : models.find(({ id }) => id === this.#model)
    return model?.meta?.n_ctx ?? model?.loaded_context_length
  }

  async #readOllamaSize(signal: AbortSignal, mayLoad = this.#canLoad): Promise<number | undefined> {
    const loaded = ollamaModels.safeParse(await this.#get('/api/ps', signal)).data?.models
    const model = loaded?.find(({ name }) => ollamaName(name) === ollamaName(this.#model))
    if (model || !loaded || !mayLoad) return model?.context_length
    // Without a prompt this only loads the model. If it fails, so will the request, and say why.
    if (await this.#post('/api/generate', {}, signal)) return undefined
    const tokens = await this.#readOllamaSize(signal, false)
    this.#canLoad = tokens !== undefined
    return tokens
  }

  /** An upper bound: the server's last count, and a token for each byte since. */
  #mostTokens({ system, tools, messages }: ModelRequest): number {
    const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value))
    let tokens = 0
    for (const message of messages.toReversed()) {
      const counted = this.#counted.get(message)
      if (counted) return tokens + counted
      tokens += bytesOf(message) + TOKENS_AROUND_MESSAGE
    }
    return tokens + bytesOf([system, tools])
  }

  /** Only Ollama's own API can be told to refuse a prompt instead of dropping its beginning. */
  async #askIfFits({ system, tools, messages }: ModelRequest, signal: AbortSignal): Promise<void> {
    const body = {
      messages: [{ role: 'system', content: system }, ...messages.map(ollamaMessage)],
      tools: tools.map((tool) => ({ type: 'function', function: tool })),
      truncate: false,
      options: { num_predict: 1 },
    }
    const failure = await this.#post('/api/chat', body, signal)
    if (failure?.handling.stop === 'overflow') throw failure
  }

  async #post(path: string, fields: object, signal: AbortSignal): Promise<Failure | undefined> {
    const { endpoint } = this.#client
    const body = Buffer.from(toJson({ model: this.#model, stream: false, ...fields }))
    return this.#client
      .send(rootUrl(endpoint, path), signal, body)
      .then(readText)
      .then(
        () => undefined,
        (error: unknown) => failureOf(error, endpoint),
      )
  }

  /** Undefined if the server does not say, as behind a proxy that passes on only the usual paths. */
  #get(path: string, signal: AbortSignal): Promise<unknown> {
    const either = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])
    return this.#client
      .send(rootUrl(this.#client.endpoint, path), either)
      .then(readText)
      .then(parseObject, () => undefined)
  }
}
