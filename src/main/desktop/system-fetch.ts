import { app, net, type Session, session } from 'electron'
import { UserError } from '../../shared/phrase.ts'
import { USER_AGENT } from '../model/endpoint.ts'
import { isCertificateError } from '../model/failure.ts'
import { type HttpRequest, responseTo, sendDirect } from './http-fetch.ts'

/** Origins whose certificate Node does not trust. The system's store may. */
const untrustedByNode = new Set<string>()

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** A session apart from the window's, which may reach nothing. It stores nothing on disk. */
async function networkSession(): Promise<Session> {
  await app.whenReady()
  return session.fromPartition('providers', { cache: false })
}

/** Electron's own `fetch` cannot hand back a redirect. */
async function sendByChromium(request: HttpRequest): Promise<Response> {
  const { url, method, headers } = request
  const options = { url: url.href, method, headers, session: await networkSession() }
  const outgoing = net.request({ ...options, redirect: 'manual' })
  return responseTo(outgoing, () => outgoing.abort(), request)
}

/** Asked for each request, because people switch their proxy on and off. */
export const resolveProxy = async (url: string): Promise<string> =>
  (await networkSession()).resolveProxy(url)

async function needsChromium(url: URL): Promise<boolean> {
  if (untrustedByNode.has(url.origin)) return true
  return !isLoopback(url) && (await resolveProxy(url.href)) !== 'DIRECT'
}

async function requestOf(...[input, init]: Parameters<typeof fetch>): Promise<HttpRequest> {
  const given = input instanceof Request ? new Request(input, init) : (init ?? {})
  const url = new URL(input instanceof Request ? input.url : input)
  if (!/^https?:$/.test(url.protocol)) throw new UserError('providers:error.badAddress')
  const { method = 'GET', body, signal } = given
  const headers = { 'user-agent': USER_AGENT, ...Object.fromEntries(new Headers(given.headers)) }
  const bytes =
    !body || typeof body === 'string' || Buffer.isBuffer(body)
      ? body
      : Buffer.from(await new Response(body).arrayBuffer())
  return { url, method, headers, body: bytes ?? undefined, signal }
}

/**
 * The app's one `fetch`, for providers and MCP servers. A redirect comes back as the response, for
 * the caller to judge. Chromium knows the system's proxies and certificates, but costs two
 * milliseconds more, so it carries only the requests that need one of them.
 */
export const systemFetch: typeof fetch = async (input, init) => {
  const request = await requestOf(input, init)
  if (await needsChromium(request.url)) return sendByChromium(request)
  try {
    return await sendDirect(request)
  } catch (error) {
    if (!isCertificateError(error)) throw error
    untrustedByNode.add(request.url.origin)
    return sendByChromium(request)
  }
}
