import http from 'node:http'
import https from 'node:https'
import { codeOf } from '../../../shared/phrase.ts'
import type { HttpRequest, HttpResponse, Transport } from './transport.ts'

/** Node's own HTTP, which costs a step a fraction of what Chromium's or `fetch` does. */
export class DirectTransport implements Transport {
  readonly #plain = new http.Agent({ keepAlive: true })
  readonly #secure = new https.Agent({ keepAlive: true })

  send(request: HttpRequest): Promise<HttpResponse> {
    const { url, headers, body, signal } = request
    const [client, agent] = url.protocol === 'https:' ? [https, this.#secure] : [http, this.#plain]
    const options = { method: body ? 'POST' : 'GET', headers, agent }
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
}
