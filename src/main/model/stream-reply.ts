import { createParser } from 'eventsource-parser'
import type { Client } from './client.ts'
import type { StreamReader } from './dialects/dialect.ts'
import { replyUrl } from './endpoint.ts'
import { brokenStream, Failure, failureOfText, StreamError } from './failure.ts'
import type { Ending } from './model.ts'

/** How long a body may stay open after its last event, so that its connection can be reused. */
const LINGER_MS = 2000
const HEAD_LENGTH = 4096

interface StreamOptions {
  client: Client
  body: Buffer<ArrayBuffer>
  reader: StreamReader
  idleMs: number
  /** Gets the answer's headers and the start of its body. */
  onAnswer(headers: Headers, head: string): void
  signal: AbortSignal
}

/** Gives `reader` the server-sent events, and returns the start of the body for error messages. */
async function readEvents({ body }: Response, reader: StreamReader, onData: () => void) {
  if (!body) return ''
  const chunks = body.getReader()
  const decoder = new TextDecoder()
  let head = ''
  let isOver = false
  const parser = createParser({
    onEvent({ data }) {
      try {
        isOver ||= data !== '' && reader.read(data)
      } catch (error) {
        // An event that cannot be read leaves a hole in the reply.
        throw error instanceof StreamError ? error : brokenStream()
      }
    },
  })
  for (;;) {
    // A connection that breaks is judged like one that ends: by whether the reply is whole.
    const { value } = await chunks.read().catch(() => ({ value: undefined }))
    onData()
    // Some servers leave out the blank line that ends their last event.
    const text = value ? decoder.decode(value, { stream: true }) : '\n\n'
    if (head.length < HEAD_LENGTH) head += text.slice(0, HEAD_LENGTH)
    parser.feed(text)
    if (isOver || !value) break
  }
  setTimeout(() => void chunks.cancel().catch(() => {}), LINGER_MS).unref()
  return head.trim()
}

/** Sends one request and reads its reply. Throws unless the provider says how the reply ends. */
export async function streamReply(options: StreamOptions): Promise<Ending> {
  const { client, body, reader, idleMs, signal } = options
  const connection = new AbortController()
  const hangUp = () => connection.abort()
  let isStalled = false
  const watchdog = setTimeout(() => {
    isStalled = true
    hangUp()
  }, idleMs)
  signal.addEventListener('abort', hangUp)
  try {
    const response = await client.send(replyUrl(client.endpoint), connection.signal, body)
    const head = await readEvents(response, reader, () => watchdog.refresh())
    options.onAnswer(response.headers, head)
    const ending = reader.ending()
    if (ending) return ending
    const isStream = /^\s*$|^\s*(data|event)?:/m.test(head) && !head.startsWith('<')
    throw isStream ? brokenStream() : failureOfText(head, client.endpoint)
  } catch (error) {
    hangUp()
    if (!isStalled) throw error
    throw new Failure('stalled', { seconds: Math.round(idleMs / 1000) }, { attempts: 3 })
  } finally {
    clearTimeout(watchdog)
    signal.removeEventListener('abort', hangUp)
  }
}
