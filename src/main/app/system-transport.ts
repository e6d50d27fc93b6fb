import { PassThrough } from 'node:stream'
import { app, net, type Session, session } from 'electron'
import { isCertificateError } from '../model/failure.ts'
import { DirectTransport } from '../model/http/direct.ts'
import type { HttpRequest, HttpResponse, Transport } from '../model/http/transport.ts'

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** A session apart from the window's, which may reach nothing. It stores nothing on disk. */
async function providerSession(): Promise<Session> {
  await app.whenReady()
  return session.fromPartition('providers', { cache: false })
}

async function sendByChromium({ url, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
  const options = { url: url.href, method: body ? 'POST' : 'GET', session: await providerSession() }
  signal.throwIfAborted()
  return new Promise((resolve, reject) => {
    const outgoing = net.request({ ...options, headers, redirect: 'manual' })
    const received = new PassThrough().on('error', reject)
    const fail = (error: Error) => received.destroy(error)
    signal.addEventListener('abort', () => {
      outgoing.abort()
      fail(new Error('Aborted'))
    })
    outgoing.on('error', fail)
    outgoing.on('redirect', (status, _method, location) => {
      resolve({ status, headers: { location }, body: [] })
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

  warm(url: URL): void {
    // A failure here is met again, and reported, by the request that follows.
    this.#connect(url).catch(() => {})
  }

  async #connect(url: URL): Promise<void> {
    if (await this.#isDirect(url)) this.#direct.warm(url)
    else (await providerSession()).preconnect({ url: url.origin })
  }

  /** Asked anew for each request, because people switch their proxy on and off. */
  async #isDirect(url: URL): Promise<boolean> {
    if (this.#unknownToNode.has(url.origin)) return false
    return isLoopback(url) || (await (await providerSession()).resolveProxy(url.href)) === 'DIRECT'
  }
}
