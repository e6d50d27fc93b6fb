import { isAscii } from 'node:buffer'
import { read, readSync } from 'node:fs'
import { promisify } from 'node:util'
import { LinePage, type PageRequest } from './line-page.ts'
import { lineSeparator } from './lines.ts'
import { HASHED_BYTES } from './seen-files.ts'
import { detectEncoding, UTF8 } from './text.ts'

const readAsync = promisify(read)
/** Small enough that each piece's text dies young, which keeps the heap flat. */
const PIECE_BYTES = 32 * 1024

/** The whole of a small file or the start of a large one, read without a trip to the thread pool. */
export function readHead(fd: number, size: number): Buffer {
  // Files that the system makes up as they are read claim to be empty.
  const head = Buffer.allocUnsafe(Math.min(size || HASHED_BYTES, HASHED_BYTES))
  let filled = 0
  while (filled < head.length) {
    const count = readSync(fd, head, filled, head.length - filled, null)
    if (count === 0) break
    filled += count
  }
  return head.subarray(0, filled)
}

/** The head and what follows it. Each chunk is only good until the next is asked for. */
async function* chunksOf(fd: number, head: Buffer, signal: AbortSignal) {
  yield head
  if (head.length < HASHED_BYTES) return
  const buffer = Buffer.allocUnsafe(HASHED_BYTES)
  for (;;) {
    signal.throwIfAborted()
    const { bytesRead } = await readAsync(fd, buffer, 0, buffer.length, null)
    if (bytesRead === 0) return
    yield buffer.subarray(0, bytesRead)
  }
}

/** One page of an open file, in constant memory. Null if the file is binary. */
export async function readPage(
  fd: number,
  head: Buffer,
  request: PageRequest,
  signal: AbortSignal,
): Promise<string | null> {
  let encoding = await detectEncoding(head)
  if (!encoding) return null
  const page = new LinePage(request)
  let decoder = encoding.decoder()
  let isOnlyAscii = encoding === UTF8 && isAscii(head)
  let separator: string | undefined

  for await (const chunk of chunksOf(fd, head, signal)) {
    // A long log may show its encoding only far from its start.
    if (isOnlyAscii && !isAscii(chunk)) {
      isOnlyAscii = false
      encoding = (await detectEncoding(chunk)) ?? UTF8
      decoder = encoding.decoder()
    }
    for (let at = chunk === head ? encoding.bomLength : 0; at < chunk.length; at += PIECE_BYTES) {
      const text = decoder.write(chunk.subarray(at, at + PIECE_BYTES))
      page.push(text, (separator ??= lineSeparator(text)))
    }
  }
  page.push(decoder.end() ?? '', '\n')
  return page.finish()
}
