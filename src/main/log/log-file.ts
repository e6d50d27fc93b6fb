import {
  closeSync,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
  writeSync,
} from 'node:fs'
import { readFile } from 'node:fs/promises'
import { type Entry, LOG_VERSION } from '../../shared/log.ts'
import { codeOf, UserError } from '../../shared/phrase.ts'
import { whenFreeSync } from '../files/held.ts'
import { replaceFile } from '../files/replace-file.ts'

const NEWLINE = 0x0a
const SYNC_DELAY_MS = 200

interface LogContents {
  entries: Entry[]
  damagedLines: number
}

const lineOf = (entry: Entry): string => `${JSON.stringify(entry)}\n`

function parseLine(line: string): Entry | undefined {
  try {
    // A power cut can leave NUL bytes in front of a good line.
    const entry = JSON.parse(line.slice(line.lastIndexOf('\0') + 1).trim()) as Entry
    const isWhole = Number.isInteger(entry.v) && Number.isInteger(entry.seq)
    return isWhole || entry.v > LOG_VERSION ? entry : undefined
  } catch {
    return undefined
  }
}

function parseLog(bytes: Buffer, path: string): LogContents {
  const contents: LogContents = { entries: [], damagedLines: 0 }
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start)
    if (end < 0) end = bytes.length
    if (end === start) continue
    const entry = parseLine(bytes.toString('utf8', start, end))
    if (!entry) contents.damagedLines++
    else if (entry.v > LOG_VERSION) throw new UserError('common:newerFormat', { path })
    else contents.entries.push(entry)
  }
  return contents
}

export function readLog(path: string): LogContents {
  try {
    return parseLog(
      whenFreeSync(() => readFileSync(path)),
      path,
    )
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { entries: [], damagedLines: 0 }
    throw error
  }
}

/**
 * For views over many conversations, where one that cannot be read must not hide the rest; opening
 * it says why. A log whose text `isWanted` turns down is not parsed.
 */
export async function peekLog(
  path: string,
  isWanted?: (text: string) => boolean,
): Promise<Entry[]> {
  try {
    const bytes = await readFile(path)
    return isWanted?.(bytes.toString()) === false ? [] : parseLog(bytes, path).entries
  } catch {
    return []
  }
}

export function writeLog(path: string, entries: readonly Entry[]): void {
  replaceFile(path, entries.map(lineOf).join(''))
}

/**
 * Appends lines. Each reaches the system at once, so it survives the app's death; the wait for the
 * disk itself follows shortly, off the step's path.
 */
export class LogWriter {
  readonly #path: string
  #descriptor: number | undefined
  /** The end of a line that a full disk cut short. */
  #unwritten = Buffer.alloc(0)
  #syncTimer: NodeJS.Timeout | undefined

  constructor(path: string) {
    this.#path = path
  }

  /** Queues a line for `flush`. */
  add(entry: Entry): void {
    const line = Buffer.from(lineOf(entry))
    this.#unwritten = this.#unwritten.length > 0 ? Buffer.concat([this.#unwritten, line]) : line
  }

  /** Writes what is queued. What fails stays queued. */
  flush(): void {
    if (this.#unwritten.length === 0) return
    const descriptor = (this.#descriptor ??= this.#open())
    while (this.#unwritten.length > 0) {
      this.#unwritten = this.#unwritten.subarray(writeSync(descriptor, this.#unwritten))
    }
    this.#syncTimer ??= setTimeout(() => {
      this.#syncTimer = undefined
      fdatasync(descriptor, () => {}) // a failing disk fails the next write too
    }, SYNC_DELAY_MS)
  }

  /** Writes a line whole, or leaves no trace of it. */
  commit(entry: Entry): void {
    this.flush()
    const descriptor = (this.#descriptor ??= this.#open())
    const { size } = fstatSync(descriptor)
    try {
      this.add(entry)
      this.flush()
    } catch (error) {
      this.#unwritten = Buffer.alloc(0)
      truncateSync(this.#path, size)
      throw error
    }
  }

  close(): void {
    clearTimeout(this.#syncTimer)
    if (this.#descriptor === undefined) return
    if (this.#syncTimer) fdatasyncSync(this.#descriptor)
    closeSync(this.#descriptor)
    this.#descriptor = this.#syncTimer = undefined
  }

  #open(): number {
    const descriptor = whenFreeSync(() => openSync(this.#path, 'a+', 0o600))
    try {
      const { size } = fstatSync(descriptor)
      const last = Buffer.of(NEWLINE)
      if (size > 0) readSync(descriptor, last, 0, 1, size - 1)
      // A torn last line must not swallow the next one.
      if (last[0] !== NEWLINE) writeSync(descriptor, '\n')
      return descriptor
    } catch (error) {
      closeSync(descriptor)
      throw error
    }
  }
}
