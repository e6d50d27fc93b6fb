import { isAscii } from 'node:buffer'
import { read, readSync } from 'node:fs'
import { promisify } from 'node:util'
import { LinePage, type PageRequest } from './line-page.ts'
import { lineSeparator } from '../text/lines.ts'
import { HASHED_BYTES } from '../write/seen-files.ts'
import { encodingNote, encodingOf, UTF8 } from '../text/encoding.ts'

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

/** The file in chunks that end with a line where they can, so that no character is judged by half. */
async function* chunksOf(fd: number, head: Buffer, signal: AbortSignal) {
  let rest = head
  if (head.length === HASHED_BYTES) {
    const buffer = Buffer.allocUnsafe(HASHED_BYTES)
    for (let position = 0; rest.length === HASHED_BYTES;) {
      const lineEnd = rest.lastIndexOf('\n') + 1
      const lastCharacter = rest.findLastIndex((byte) => byte < 0x80 || byte >= 0xc0)
      const end = lineEnd > rest.length / 2 ? lineEnd : Math.max(lastCharacter, rest.length - 4)
      yield rest.subarray(0, end)
      position += end
      signal.throwIfAborted()
      const { bytesRead } = await readAsync(fd, buffer, 0, buffer.length, position)
      rest = buffer.subarray(0, bytesRead)
    }
  }
  yield rest
}

/** One page of an open file, in constant memory. Null if the file is binary. */
export async function readPage(
  fd: number,
  head: Buffer,
  request: PageRequest & { encoding?: string },
  signal: AbortSignal,
): Promise<string | null> {
  const page = new LinePage(request)
  let decoder = UTF8.decoder()
  let note = ''
  let isFirst = true
  let isOnlyAscii = true
  let separator: string | undefined

  for await (const chunk of chunksOf(fd, head, signal)) {
    let at = 0
    // A long log may show its encoding only far from its start.
    if (isFirst || (isOnlyAscii && !isAscii(chunk))) {
      const encoding = await encodingOf(chunk, request.encoding)
      if (!encoding && isFirst) return null
      if (encoding) note = encodingNote(encoding)
      decoder = encoding?.decoder() ?? decoder
      at = encoding?.bomLength ?? 0
      isOnlyAscii = encoding === UTF8 && isAscii(chunk)
      isFirst = false
    }
    for (; at < chunk.length; at += PIECE_BYTES) {
      const text = decoder.write(chunk.subarray(at, at + PIECE_BYTES))
      page.push(text, (separator ??= lineSeparator(text)))
    }
  }
  page.push(decoder.end() ?? '', '\n')
  return note + page.finish()
}
