import { PassThrough, Readable } from 'node:stream'
import { app, net, type Session, session } from 'electron'
import { UserError } from '../../shared/phrase.ts'
import { isCertificateError } from '../model/failure.ts'
import { DirectTransport } from '../model/http/direct.ts'
import type { HttpRequest, HttpResponse, Transport } from '../model/http/transport.ts'

const BODILESS = new Set([204, 205, 304])

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** A session apart from the window's, which may reach nothing. It stores nothing on disk. */
async function providerSession(): Promise<Session> {
  await app.whenReady()
  return session.fromPartition('providers', { cache: false })
}

async function sendByChromium(
  { url, headers, body, signal }: HttpRequest,
  method = body ? 'POST' : 'GET',
): Promise<HttpResponse> {
  const options = { url: url.href, method, session: await providerSession() }
  signal.throwIfAborted()
  return new Promise((resolve, reject) => {
    const outgoing = net.request({ ...options, headers, redirect: 'manual' })
    const received = new PassThrough().on('error', reject)
    const fail = (error: Error) => received.destroy(error)
    const abort = () => fail(new Error('Aborted'))
    signal.addEventListener('abort', abort)
    // An MCP client has one signal for all its requests, and may drop a body that it has not read.
    received.on('close', () => {
      signal.removeEventListener('abort', abort)
      if (!received.writableEnded) outgoing.abort()
    })
    outgoing.on('error', fail)
    outgoing.on('redirect', (status, _method, location) => {
      resolve({ status, headers: { location }, body: Readable.from([]) })
    })
    outgoing.on('response', (incoming) => {
      incoming.on('error', fail)
      incoming.on('data', (chunk) => received.write(chunk))
      incoming.on('end', () => received.end())
      resolve({ status: incoming.statusCode, headers: incoming.headers, body: received })
    })
    outgoing.end(body)
  })
}

/**
 * For remote MCP servers. A redirect comes back as the response, for the client to judge. Electron's
 * own `fetch` cannot do that, and would open `file:` too.
 */
export const systemFetch: typeof fetch = async (input, init) => {
  const request = new Request(input, { ...init, redirect: 'manual' })
  const url = new URL(request.url)
  if (!/^https?:$/.test(url.protocol)) throw new UserError('providers:error.badAddress')
  if (isLoopback(url)) return fetch(request)
  const { status, headers, body } = await sendByChromium(
    {
      url,
      headers: Object.fromEntries(request.headers),
      body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
      signal: init?.signal ?? request.signal,
    },
    request.method,
  )
  return new Response(BODILESS.has(status) ? null : ReadableStream.from(body), {
    status,
    headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
  })
}

/**
 * Reaches a provider as the system's browser would. Chromium knows the proxy settings, PAC scripts
 * and the system's certificates, but costs milliseconds a request, so it carries only the requests
 * that need one of these.
 */
export class SystemTransport implements Transport {
  readonly #direct = new DirectTransport()
  /** Origins whose certificate Node's own roots do not vouch for. The system's may. */
  readonly #unknownToNode = new Set<string>()

  async send(request: HttpRequest): Promise<HttpResponse> {
    if (!(await this.#isDirect(request.url))) return sendByChromium(request)
    try {
      return await this.#direct.send(request)
    } catch (error) {
      if (!isCertificateError(error)) throw error
      this.#unknownToNode.add(request.url.origin)
      return sendByChromium(request)
    }
  }

  /** Asked anew for each request, because people switch their proxy on and off. */
  async #isDirect(url: URL): Promise<boolean> {
    if (this.#unknownToNode.has(url.origin)) return false
    return isLoopback(url) || (await (await providerSession()).resolveProxy(url.href)) === 'DIRECT'
  }
}
