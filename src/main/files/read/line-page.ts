import { cleanEnd } from '../text/cut.ts'

export interface PageRequest {
  /** The first line to show, from 1. */
  offset: number
  /** Where in that line to begin, from 1. */
  column: number
  limit: number
  /** The most characters to show, numbers included. */
  room: number
}

/** Picks one page of numbered lines out of text that streams past, and counts the other lines. */
export class LinePage {
  readonly #request: PageRequest
  readonly #lines: string[] = []
  #room: number
  #isFull = false
  /** The line that is passing: its number, its length so far, and as much of it as could be shown. */
  #number = 1
  #length = 0
  #kept = ''
  #cutNote = ''

  constructor(request: PageRequest) {
    this.#request = request
    this.#room = request.room
  }

  push(text: string, separator: string): void {
    let start = 0
    for (let end = text.indexOf(separator); end >= 0; end = text.indexOf(separator, start)) {
      if (this.#isShowing) {
        this.#extend(text.slice(start, end))
        this.#show()
      }
      this.#number++
      this.#length = 0
      start = end + 1
    }
    this.#extend(text.slice(start))
  }

  /** The page, once all the text has been pushed. */
  finish(): string {
    const { offset, limit } = this.#request
    if (this.#length > 0 && this.#isShowing) this.#show()
    const total = this.#length > 0 ? this.#number : this.#number - 1
    if (total === 0) return '(The file is empty.)'
    if (offset > total) throw new Error(`offset ${offset} is past the last line, ${total}.`)

    const next = offset + this.#lines.length
    const hasMore = next <= total
    const isCapped = hasMore && this.#lines.length < limit
    const notes = [
      this.#cutNote,
      isCapped && `(The result is full. Go on with offset=${next}.)`,
      hasMore && `... (${total - next + 1} more lines)`,
    ]
    return [...this.#lines, ...notes.filter(Boolean)].join('\n')
  }

  get #isShowing(): boolean {
    return !this.#isFull && this.#number >= this.#request.offset
  }

  get #skipped(): number {
    return this.#lines.length === 0 ? this.#request.column - 1 : 0
  }

  #extend(piece: string): void {
    if (this.#isShowing && this.#kept.length <= this.#room) {
      this.#kept += piece.slice(Math.max(0, this.#skipped - this.#length))
    }
    this.#length += piece.length
  }

  #show(): void {
    if (this.#skipped > this.#length) {
      throw new Error(
        `column is past the end of line ${this.#number} (${this.#length} characters).`,
      )
    }
    const line = `${this.#number}\t${this.#kept.endsWith('\r') ? this.#kept.slice(0, -1) : this.#kept}`
    const fits = line.length < this.#room
    if (fits) this.#lines.push(line.toWellFormed())
    else if (this.#lines.length === 0) this.#showStart()
    this.#room -= line.length + 1
    this.#kept = ''
    this.#isFull = !fits || this.#lines.length === this.#request.limit
  }

  /** Only a line that no page could hold is cut. */
  #showStart(): void {
    const prefix = `${this.#number}\t`
    const start = this.#kept.slice(0, cleanEnd(this.#kept, this.#room - prefix.length - 2))
    const shown = this.#skipped + start.length
    this.#cutNote = `(Line ${this.#number} has ${this.#length - shown} more characters. Go on with offset=${this.#number}, column=${shown + 1}.)`
    this.#lines.push(prefix + start.toWellFormed())
  }
}
