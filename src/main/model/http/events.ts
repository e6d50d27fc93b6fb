import type { Readable } from 'node:stream'
import { createParser } from 'eventsource-parser'

interface EventListener {
  onText(text: string): void
  /** Takes one event's data, and tells whether it was the last. */
  onEvent(data: string): boolean
}

/**
 * Reads the server-sent events of a body, in any dialect, until the last one or the body's end.
 * What follows the last is read too, and dropped, so that the connection can be used again.
 */
export function readEvents(body: Readable, listener: EventListener): Promise<void> {
  const decoder = new TextDecoder()
  let isOver = false
  const parser = createParser({
    onEvent({ data }) {
      isOver ||= data !== '' && listener.onEvent(data)
    },
  })
  return new Promise((resolve, reject) => {
    function take(text: string): void {
      if (isOver) return
      try {
        listener.onText(text)
        parser.feed(text)
      } catch (error) {
        isOver = true
        reject(error)
      }
      if (isOver) resolve()
    }
    body.on('data', (chunk: Buffer) => take(decoder.decode(chunk, { stream: true })))
    // Some servers leave out the blank line that ends their last event.
    body.on('end', () => take('\n\n'))
    body.on('error', reject).on('close', resolve)
  })
}
