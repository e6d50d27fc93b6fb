import type { EventEmitter } from 'node:events'
import http from 'node:http'
import https from 'node:https'

export interface HttpRequest {
  url: URL
  method: string
  headers: Record<string, string>
  body?: Buffer | string
  signal?: AbortSignal | null
}

/** What Node's and Electron's `ClientRequest` have in common. */
interface Outgoing extends EventEmitter {
  end(body?: Buffer | string): unknown
}

interface Incoming extends EventEmitter {
  statusCode: number
  headers: Record<string, string | string[]>
}

const BODILESS = new Set([204, 205, 304])

/** Sends the request, and answers as `fetch` does with `redirect: 'manual'`. */
export function responseTo(
  outgoing: Outgoing,
  hangUp: () => void,
  { body, signal }: HttpRequest,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    let chunks: ReadableStreamDefaultController<Uint8Array>
    let isOpen = true
    const stream = new ReadableStream<Uint8Array>({
      start: (controller) => void (chunks = controller),
      cancel: fail,
    })
    const abort = () => fail(signal?.reason)
    function finish(): void {
      isOpen = false
      // An MCP client has one signal for all its requests.
      signal?.removeEventListener('abort', abort)
    }
    function fail(error: unknown): void {
      if (!isOpen) return
      finish()
      hangUp()
      chunks.error(error)
      reject(error)
    }
    function answer(status: number, fields: Incoming['headers']): void {
      try {
        const headers = new Headers()
        for (const [name, value] of Object.entries(fields)) headers.set(name, String(value))
        resolve(new Response(BODILESS.has(status) ? null : stream, { status, headers }))
      } catch (error) {
        // `Response` refuses some statuses and headers that a server can send.
        fail(error)
      }
    }
    function end(): void {
      if (isOpen) chunks.close()
      finish()
    }
    outgoing.on('error', fail)
    // Only Electron has this event. It cancels a request whose redirect is not followed.
    outgoing.on('redirect', (status: number, _method: string, location: string) => {
      answer(status, { location })
      end()
    })
    outgoing.on('response', (incoming: Incoming) => {
      incoming.on('data', (chunk: Buffer) => isOpen && chunks.enqueue(chunk))
      incoming.on('error', fail).on('end', end)
      answer(incoming.statusCode, incoming.headers)
    })
    signal?.addEventListener('abort', abort)
    if (signal?.aborted) abort()
    else outgoing.end(body)
  })
}

const plainAgent = new http.Agent({ keepAlive: true })
const secureAgent = new https.Agent({ keepAlive: true })

/**
 * Node's global `fetch` would drop the connection after four idle seconds, which is less than most
 * approvals take, and give up on a local model after five silent minutes.
 */
export function sendDirect(request: HttpRequest): Promise<Response> {
  const { url, method, headers } = request
  const [client, agent] = url.protocol === 'https:' ? [https, secureAgent] : [http, plainAgent]
  const outgoing = client.request(url, { method, headers, agent })
  return responseTo(outgoing, () => outgoing.destroy(), request)
}
