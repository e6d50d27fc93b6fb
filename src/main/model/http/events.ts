import { Stream } from '@anthropic-ai/sdk/core/streaming'

const BLANK_LINE = Buffer.from('\n\n')

/** The server-sent events of a body, in any dialect. */
export function eventsOf(
  body: AsyncIterable<Buffer> | Buffer[],
  onChunk: (chunk: Buffer) => void,
): AsyncIterable<{ data: string }> {
  async function* chunks() {
    for await (const chunk of body) {
      onChunk(chunk)
      yield chunk
    }
    // Some servers leave out the blank line that ends their last event.
    yield BLANK_LINE
  }
  // The decoder reads only `body`, and takes any async iterable there.
  return Stream.rawEvents({ body: chunks() } as unknown as Response)
}
