import type { StreamReader } from './dialects/dialect.ts'
import { type Endpoint, headersOf, replyUrl } from './endpoint.ts'
import { brokenStream, Failure, failureOfResponse, failureOfText, StreamError } from './failure.ts'
import { readEvents } from './http/events.ts'
import { type HttpResponse, send, type Transport } from './http/transport.ts'
import type { Ending } from './model.ts'

/** How long a body may stay open after its last event before its connection is given up. */
const DRAIN_MS = 2000
const HEAD_LENGTH = 4096

export interface Exchange {
  transport: Transport
  endpoint: Endpoint
  body: Buffer
  reader: StreamReader
  idleMs: number
  signal: AbortSignal
}

async function readReply(
  { body }: HttpResponse,
  { reader, endpoint }: Exchange,
  connection: AbortController,
  onProgress: () => void,
): Promise<Ending> {
  let head = ''
  try {
    await readEvents(body, {
      onText(text) {
        onProgress()
        if (head.length < HEAD_LENGTH) head += text.slice(0, HEAD_LENGTH)
      },
      onEvent: (data) => reader.read(data),
    })
    if (!body.closed) {
      const limit = setTimeout(() => connection.abort(), DRAIN_MS).unref()
      body.on('close', () => clearTimeout(limit))
    }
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
