import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { isIP, type Socket } from 'node:net'
import { pipeline, type Readable } from 'node:stream'
import { connect as connectSecurely, getCACertificates } from 'node:tls'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { unlessAborted } from '../../files/abort.ts'
import { Deadline } from '../../shell/deadline.ts'
import { hostKeyOf, plainHost } from '../../shell/sandbox/network/network.ts'
import { connectToHost } from '../../shell/sandbox/network/upstream.ts'
import { hostOf, portOf } from '../browser/address.ts'
import { webAddress, type WebAccess } from './access.ts'

const MAX_MEGABYTES = 20
const MAX_SECONDS = 30
const MAX_REDIRECTS = 10
const REDIRECTS = new Set([301, 302, 303, 307, 308])
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
  'user-agent': 'Mozilla/5.0 (compatible; Countersign)',
}

export interface Download {
  /** After redirects. */
  url: URL
  status: number
  contentType: string
  bytes: Buffer
}

const keyOf = (host: string, port: number): string => hostKeyOf(plainHost(host), port)

function secured(socket: Socket, host: string): Socket {
  const ca = [...getCACertificates('default'), ...getCACertificates('system')]
  return connectSecurely({ socket, host, servername: isIP(host) ? undefined : host, ca })
}

async function get(url: URL, socket: Socket, signal: AbortSignal): Promise<IncomingMessage> {
  const outgoing = request({
    createConnection: () => (url.protocol === 'https:' ? secured(socket, hostOf(url)) : socket),
    path: url.pathname + url.search,
    headers: { ...HEADERS, host: url.host },
    signal,
  })
  // A failure after the response has begun reaches the reader of its body.
  outgoing.on('error', () => {}).end()
  return ((await once(outgoing, 'response', { signal })) as [IncomingMessage])[0]
}

/** The limit counts unpacked bytes. */
async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const tooLarge = new Error(`it is over ${MAX_MEGABYTES} MB. Download it with a command instead`)
  if (Number(response.headers['content-length']) > MAX_MEGABYTES * 1e6) throw tooLarge
  const packing = response.headers['content-encoding']?.toLowerCase() ?? ''
  const unpack =
    packing === 'br' ? createBrotliDecompress : /gzip|deflate/.test(packing) && createUnzip
  const body: Readable = unpack ? pipeline(response, unpack(), () => {}) : response
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_MEGABYTES * 1e6) throw tooLarge
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** `isAllowed` says that the gate has allowed the first host. Every other is put to `access`. */
export async function download(
  start: URL,
  isAllowed: boolean,
  access: WebAccess,
  stop: AbortSignal,
): Promise<Download> {
  const timeout = new AbortController()
  const late = new Error(`it took more than ${MAX_SECONDS} seconds`)
  const deadline = new Deadline(MAX_SECONDS * 1000, () => timeout.abort(late))
  const signal = AbortSignal.any([stop, timeout.signal])
  const allowed = new Set(isAllowed ? [keyOf(hostOf(start), portOf(start))] : [])

  async function connect(url: URL): Promise<Socket> {
    const [host, port] = [hostOf(url), portOf(url)]
    const mayReach = async (name: string): Promise<true> => {
      const key = keyOf(name, port)
      if (
        allowed.has(key) ||
        (await deadline.pausedDuring(access.mayReach(name, port, url.href, signal)))
      ) {
        allowed.add(key)
        return true
      }
      throw new Error(`it leads to ${key}, which the user did not allow. Do not try it another way`)
    }
    if (await access.isOwnServer(host, port)) return access.dialOwnServer(port)
    await mayReach(host)
    return (await connectToHost(host, port, mayReach))!
  }

  try {
    for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const connecting = connect(url)
      try {
        const response = await get(url, await unlessAborted(connecting, signal), signal)
        const { statusCode: status = 0, headers } = response
        if (!REDIRECTS.has(status) || !headers.location) {
          return {
            url,
            status,
            contentType: headers['content-type'] ?? '',
            bytes: await bodyOf(response),
          }
        }
        // Node reads a header as Latin-1, where browsers take an address for UTF-8.
        url = webAddress(Buffer.from(headers.location, 'latin1').toString(), url)
      } finally {
        connecting.then(
          (socket) => socket.destroy(),
          () => {},
        )
      }
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`)
  } catch (error) {
    throw timeout.signal.aborted ? late : error
  } finally {
    deadline.cancel()
  }
}
