import type { BaseAnthropic } from '@anthropic-ai/sdk/client'
import { codeOf, UserError } from '../../shared/phrase.ts'
import { type Endpoint, USER_AGENT } from './endpoint.ts'
import { failureOfResponse, rootCause } from './failure.ts'

const MAX_REDIRECTS = 3
const MAX_TEXT_BYTES = 16 * 1024 * 1024
const CLOSED_BY_SERVER = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/

export async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body ?? []) {
    chunks.push(chunk)
    if ((size += chunk.length) > MAX_TEXT_BYTES) break
  }
  return Buffer.concat(chunks).toString()
}

/** Sends requests to one endpoint: through Anthropic's SDK for Messages, and otherwise directly. */
export class Client {
  readonly endpoint: Endpoint
  readonly #fetch: typeof fetch
  #sdk?: Promise<BaseAnthropic>

  constructor(endpoint: Endpoint, fetch: typeof globalThis.fetch) {
    this.endpoint = endpoint
    this.#fetch = fetch
  }

  /** A POST if there is a body, and otherwise a GET. Rejects unless the status is a success. */
  async send(url: URL, signal: AbortSignal, body?: Buffer<ArrayBuffer>): Promise<Response> {
    const { dialect, key } = this.endpoint
    const headers = { 'content-type': 'application/json' }
    if (dialect === 'messages') {
      const sdk = await (this.#sdk ??= this.#loadSdk())
      // The SDK's own stream reader drops events that have no `event:` line, as some relays send.
      return sdk[body ? 'post' : 'get'](url.href, { headers, body, signal }).asResponse()
    }
    const identity = { 'user-agent': USER_AGENT, ...(key && { authorization: `Bearer ${key}` }) }
    const method = body ? 'POST' : 'GET'
    return this.#request(url, {
      method,
      headers: { ...headers, ...identity, ...this.endpoint.headers },
      body,
      signal,
    })
  }

  async #loadSdk(): Promise<BaseAnthropic> {
    const { createAnthropicClient } = await import('./anthropic-client.ts')
    return createAnthropicClient(this.endpoint, (url, init) =>
      this.#request(new URL(url instanceof Request ? url.url : url), init),
    )
  }

  /** Follows redirects within the origin only: a request holds the key and the person's code. */
  async #request(url: URL, init?: RequestInit, redirects = 0): Promise<Response> {
    const attempt = () => this.#fetch(url, { ...init, redirect: 'manual' })
    const response = await attempt().catch((error: unknown) => {
      // A server may close an idle connection just as it is used again.
      if (CLOSED_BY_SERVER.test(codeOf(rootCause(error)) ?? '')) return attempt()
      throw error
    })
    if (response.ok) return response
    const text = await readText(response)
    const location = response.status < 400 && response.headers.get('location')
    if (!location) throw failureOfResponse(response, text, this.endpoint)
    const next = new URL(location, url)
    if (next.origin === url.origin && redirects < MAX_REDIRECTS) {
      return this.#request(next, init, redirects + 1)
    }
    const target = next.origin + next.pathname
    throw new UserError('providers:error.redirected', { host: url.host, target })
  }
}
