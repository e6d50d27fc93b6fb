import { cleanEnd, cleanStart } from '../files/text/cut.ts'
import { ByteTail } from './byte-tail.ts'
import { MAX_FILE_BYTES, type OutputFile, type OutputFolder } from './output-folder.ts'
import { cleanBytes, decodeOutput, finishedLength, lastBytes, toBuffer } from './terminal-text.ts'
import { WideText } from './wide-text.ts'

const BATCH_BYTES = 64 * 1024
/** Enough bytes for a full result in any script. */
const KEPT_BYTES = 200_000
const LIVE_BYTES = 8000
const RECENT_BYTES = 50_000

/** What has been printed since the last read. Its strings hold raw bytes, as latin1. */
interface Unread {
  head: string
  /** The end of what came after `head`. One byte more than is shown tells that it was cut. */
  tail?: ByteTail
  length: number
  file?: OutputFile
  /** How much of the start is in the file. */
  filed: number
}

const nothingUnread = (): Unread => ({ head: '', length: 0, filed: 0 })

/** A command's output in bounded memory: its beginning, its end, and a file for what is between. */
export class Output {
  readonly #folder: OutputFolder
  readonly #wide = new WideText()
  #unread = nothingUnread()
  #pending = ''
  /** The end of what has been read. */
  #earlier = ''

  constructor(folder: OutputFolder) {
    this.#folder = folder
  }

  push(bytes: Buffer): void {
    this.#pending += this.#wide.convert(bytes.toString('latin1'))
    if (this.#pending.length < BATCH_BYTES) return
    const lineEnd = this.#pending.lastIndexOf('\n') + 1
    this.#flush(lineEnd || finishedLength(this.#pending))
  }

  /** The last few lines, for the person to watch. */
  live(): string {
    const { head, tail } = this.#unread
    const pending = cleanBytes(this.#pending.slice(0, finishedLength(this.#pending)))
    return toBuffer(
      lastBytes((tail?.last(LIVE_BYTES + 1) ?? head) + pending, LIVE_BYTES),
    ).toString()
  }

  /** The end of the output, read or not. */
  recent(): Promise<string> {
    const pending = cleanBytes(this.#pending.slice(0, finishedLength(this.#pending)))
    return decodeOutput(lastBytes(this.#flushedEnd() + pending, RECENT_BYTES))
  }

  #flushedEnd(): string {
    const { head, tail } = this.#unread
    return lastBytes(this.#earlier + head + (tail?.last(RECENT_BYTES + 1) ?? ''), RECENT_BYTES)
  }

  /** What is in memory of the text since the last read, which stays unread. */
  peek(): Promise<string> {
    const { head, tail } = this.#unread
    return decodeOutput(head + (tail?.last() ?? '') + cleanBytes(this.#pending))
  }

  /** The text since the last read, in at most `limit` characters. */
  async read(limit: number, isOver: boolean): Promise<string> {
    this.#pending += this.#wide.convert('', true)
    this.#flush(isOver ? this.#pending.length : finishedLength(this.#pending))
    const unread = this.#unread
    this.#earlier = this.#flushedEnd()
    this.#unread = nothingUnread()
    const { head, tail, length } = unread
    const beginning = await decodeOutput(head)
    if (!tail && beginning.length <= limit) return beginning

    const end = await decodeOutput(lastBytes(head + (tail?.last() ?? ''), KEPT_BYTES))
    const notice = `\n[... cut: ${length} bytes in all. ${this.#finishFile(unread)} ...]\n`
    const half = Math.floor((limit - notice.length) / 2)
    const first = beginning.slice(0, cleanEnd(beginning, half))
    return first + notice + end.slice(cleanStart(end, end.length - half))
  }

  close(): void {
    this.#unread.file?.close()
  }

  #flush(length: number): void {
    const bytes = cleanBytes(this.#pending.slice(0, length))
    this.#pending = this.#pending.slice(length)
    if (bytes === '') return
    const unread = this.#unread
    unread.length += bytes.length
    if (unread.head.length < KEPT_BYTES) {
      unread.head += bytes
      return
    }
    const file = this.#fileOf(unread)
    if (unread.filed < MAX_FILE_BYTES) {
      file.append(bytes)
      unread.filed += bytes.length
    }
    unread.tail ??= new ByteTail(KEPT_BYTES + 1)
    unread.tail.append(bytes)
  }

  #fileOf(unread: Unread): OutputFile {
    if (!unread.file) {
      unread.file = this.#folder.create()
      unread.file.append(unread.head)
      unread.filed = unread.head.length
    }
    return unread.file
  }

  #finishFile(unread: Unread): string {
    const file = this.#fileOf(unread)
    const unfiled = unread.length - unread.filed
    const end =
      unfiled > 0 ? lastBytes(unread.tail?.last() ?? '', Math.min(unfiled, KEPT_BYTES)) : ''
    const lost = unfiled - end.length
    file.append(lost > 0 ? `\n[... ${lost} bytes were not kept ...]\n${end}` : end)
    file.close()
    if (file.hasFailed) return 'The rest could not be saved.'
    const kept = lost > 0 ? `The first ${MAX_FILE_BYTES >> 20} MB and the end are` : 'All of it is'
    return `${kept} in ${file.path} (use grep or read_file)`
  }
}
