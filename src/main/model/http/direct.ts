import http from 'node:http'
import https from 'node:https'
import { isIP, type Socket } from 'node:net'
import { urlToHttpOptions } from 'node:url'
import { codeOf } from '../../../shared/phrase.ts'
import type { HttpRequest, HttpResponse, Transport } from './transport.ts'

/** Servers close a connection that stays unused for a minute or so. */
const SPARE_LIFETIME_MS = 30_000

/** The kept-alive connections to one origin. */
class Pool {
  readonly agent: http.Agent
  readonly #url: URL
  readonly #connect: http.Agent['createConnection']
  #spare?: Socket

  constructor(url: URL) {
    const { Agent } = url.protocol === 'https:' ? https : http
    this.#url = url
    this.agent = new Agent({ keepAlive: true })
    this.#connect = this.agent.createConnection.bind(this.agent)
    this.agent.createConnection = (...args) => this.#takeSpare() ?? this.#connect(...args)
  }

  warm(): void {
    const { freeSockets, sockets } = this.agent
    if (this.#spare?.writable || Object.keys({ ...freeSockets, ...sockets }).length > 0) return
    const host = urlToHttpOptions(this.#url).hostname ?? ''
    const port = Number(this.#url.port) || (this.#url.protocol === 'https:' ? 443 : 80)
    const options = { host, port, noDelay: true, servername: isIP(host) ? '' : host }
    const spare = this.#connect(options) as Socket
    // A failure here is met again, and reported, by the request that follows.
    spare.on('error', () => {}).unref()
    this.#spare = spare.setTimeout(SPARE_LIFETIME_MS, () => spare.destroy())
  }

  #takeSpare(): Socket | undefined {
    const spare = this.#spare
    this.#spare = undefined
    return spare?.writable ? spare.setTimeout(0).ref() : undefined
  }
}

/** Node's own HTTP, which costs a step a fraction of what Chromium's or `fetch` does. */
export class DirectTransport implements Transport {
  readonly #pools = new Map<string, Pool>()

  send(request: HttpRequest): Promise<HttpResponse> {
    const { url, headers, body, signal } = request
    const client = url.protocol === 'https:' ? https : http
    const options = { method: body ? 'POST' : 'GET', headers, agent: this.#pool(url).agent }
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      let isAnswered = false
      const outgoing = client.request(url, options, (incoming) => {
        isAnswered = true
        resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming })
      })
      outgoing.on('error', (error) => {
        // The server closed the idle connection just as it was used again.
        const wasStale = outgoing.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(codeOf(error) ?? '')
        if (wasStale && !isAnswered) resolve(this.send(request))
        else reject(error)
      })
      // Node's `signal` option destroys the socket with an error, which nothing catches when the
      // response has just ended.
      signal.addEventListener('abort', () => outgoing.destroy())
      outgoing.end(body)
    })
  }

  warm(url: URL): void {
    this.#pool(url).warm()
  }

  #pool(url: URL): Pool {
    const pool = this.#pools.get(url.origin) ?? new Pool(url)
    this.#pools.set(url.origin, pool)
    return pool
  }
}
