import type { StreamReader } from './dialects/dialect.ts'
import { type Endpoint, headersOf, replyUrl } from './endpoint.ts'
import { brokenStream, Failure, failureOfResponse, failureOfText, StreamError } from './failure.ts'
import { eventsOf } from './http/events.ts'
import { type HttpResponse, send, type Transport } from './http/transport.ts'
import type { Ending } from './model.ts'

/** How long a body may stay open after its last event before its connection is given up. */
const DRAIN_MS = 2000
const HEAD_BYTES = 4096

export interface Exchange {
  transport: Transport
  endpoint: Endpoint
  body: Buffer
  reader: StreamReader
  idleMs: number
  signal: AbortSignal
}

/** Reads what is left of a body, so that its connection can be used again. */
async function drain(events: AsyncIterator<unknown>, connection: AbortController): Promise<void> {
  const limit = setTimeout(() => connection.abort(), DRAIN_MS).unref()
  try {
    while (!(await events.next()).done);
  } catch {
    // The reply is already whole.
  }
  clearTimeout(limit)
}

async function readReply(
  { body }: HttpResponse,
  { reader, endpoint }: Exchange,
  connection: AbortController,
  onProgress: () => void,
): Promise<Ending> {
  let head = ''
  const events = eventsOf(body, (chunk) => {
    onProgress()
    if (head.length < HEAD_BYTES) head += chunk.toString('utf8', 0, HEAD_BYTES)
  })[Symbol.asyncIterator]()
  try {
    for (let next = await events.next(); !next.done; next = await events.next()) {
      if (next.value.data && reader.read(next.value.data)) break
    }
    void drain(events, connection)
  } catch (error) {
    if (error instanceof StreamError) throw error
    // Without the event that could not be read, the reply has a hole.
    if (error instanceof SyntaxError) throw brokenStream()
    connection.abort()
  }
  const ending = reader.ending()
  if (ending) return ending
  const isStream = /^\s*$|^\s*(data|event)?:/m.test(head.trim()) && !head.trim().startsWith('<')
  throw isStream ? brokenStream() : failureOfText(head, endpoint)
}

/** One request and its streamed reply. Throws whatever keeps the reply from ending properly. */
export async function exchange(options: Exchange): Promise<Ending> {
  const { transport, endpoint, body, idleMs, signal } = options
  const connection = new AbortController()
  const hangUp = () => connection.abort()
  let isStalled = false
  const watchdog = setTimeout(() => {
    isStalled = true
    hangUp()
  }, idleMs)
  signal.addEventListener('abort', hangUp)
  try {
    const request = { url: replyUrl(endpoint), headers: headersOf(endpoint), body }
    const response = await send(transport, { ...request, signal: connection.signal })
    if (response.status >= 300) throw await failureOfResponse(response, endpoint)
    return await readReply(response, options, connection, () => watchdog.refresh())
  } catch (error) {
    hangUp()
    if (!isStalled) throw error
    throw new Failure('stalled', { seconds: Math.round(idleMs / 1000) }, { attempts: 3 })
  } finally {
    clearTimeout(watchdog)
    signal.removeEventListener('abort', hangUp)
  }
}
