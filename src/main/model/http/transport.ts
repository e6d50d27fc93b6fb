import type { Readable } from 'node:stream'
import { UserError } from '../../../shared/phrase.ts'

export interface HttpRequest {
  url: URL
  headers: Record<string, string>
  /** With a body the request is a POST, and otherwise a GET. */
  body?: Buffer
  signal: AbortSignal
}

export interface HttpResponse {
  status: number
  headers: Record<string, string | string[] | undefined>
  body: Readable
}

export interface Transport {
  /** Follows no redirect. */
  send(request: HttpRequest): Promise<HttpResponse>
}

const MAX_REDIRECTS = 3
const MAX_TEXT_BYTES = 16 * 1024 * 1024

export async function readText({ body }: HttpResponse): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if ((size += chunk.length) > MAX_TEXT_BYTES) break
  }
  return Buffer.concat(chunks).toString()
}

/** Follows redirects within the origin only: a request holds the key and the person's code. */
export async function send(transport: Transport, request: HttpRequest): Promise<HttpResponse> {
  let { url } = request
  for (let redirects = 0; ; redirects++) {
    const response = await transport.send({ ...request, url })
    const { location } = response.headers
    if (response.status < 300 || response.status >= 400 || !location) return response
    await readText(response)
    const target = new URL(String(location), url)
    if (target.origin !== url.origin || redirects === MAX_REDIRECTS) {
      const params = { host: url.host, target: target.origin + target.pathname }
      throw new UserError('providers:error.redirected', params)
    }
    url = target
  }
}
