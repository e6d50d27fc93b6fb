import { cleanEnd, cleanStart } from '../../files/text/cut.ts'
import { countOf } from '../../files/text/lines.ts'
import { compilePattern, type Pattern } from './pattern.ts'
import type { GrepQuery, Match } from './queries.ts'
import type { Passage } from './text-reader.ts'
import type { Watchdog } from './watchdog.ts'

const SHOWN_LENGTH = 400
const SHOWN_BEFORE = 120
/** How much of an excerpt's end may be dropped so as not to break a word. */
const END_REACH = 200
const BATCH_LENGTH = 256 * 1024
const MAX_SLOW_FILES = 3

function excerpt(line: string, at: number): string {
  const start = line.length <= SHOWN_LENGTH ? 0 : cleanStart(line, at - SHOWN_BEFORE, SHOWN_BEFORE)
  const end = cleanEnd(line, start + SHOWN_LENGTH, END_REACH)
  // A copy, since a slice would keep the whole passage alive.
  const shown = Buffer.from(line.slice(start, end)).toString()
  const gap = (length: number): string => (length > 0 ? `[${length} characters left out]` : '')
  return gap(start) + shown + gap(line.length - end)
}

function passes(stages: RegExp[], line: string): boolean {
  let from = 0
  return stages.every((stage) => {
    stage.lastIndex = from
    from = stage.exec(line)?.index ?? -1
    return from !== -1
  })
}

/** Gives every answer of grep. The index only spares it files. */
export class Matcher {
  readonly pattern: Pattern
  /** Up to one more than the limit, which shows that there are more. */
  readonly matches: Match[] = []
  readonly tooSlow: string[] = []
  readonly #query: GrepQuery
  readonly #watchdog: Watchdog
  #batch: (Passage & { path: string })[] = []
  #batchLength = 0

  constructor(query: GrepQuery, watchdog: Watchdog) {
    this.pattern = compilePattern(query.pattern)
    this.#query = query
    this.#watchdog = watchdog
  }

  get isFull(): boolean {
    return this.matches.length > this.#query.limit
  }

  wantsMoreOf(path: string): boolean {
    const isSettled = this.#query.isFirstOnly && this.matches.at(-1)?.path === path
    return !this.isFull && !isSettled && this.tooSlow.at(-1) !== path
  }

  /** Passages wait in a batch, because starting the watchdog costs more than most files do. */
  add(path: string, passage: Passage): void {
    if (!this.#scout(passage.text, 0)) return
    this.#batch.push({ ...passage, path })
    this.#batchLength += passage.text.length
    if (this.#batchLength >= BATCH_LENGTH) this.flush()
  }

  flush(): void {
    const batch = this.#batch
    this.#batch = []
    this.#batchLength = 0
    let at = 0
    const work = (): void => {
      for (; at < batch.length; at++) this.#search(batch[at]!.path, batch[at]!)
    }
    while (at < batch.length && !this.#watchdog.finishes(work)) {
      this.tooSlow.push(batch[at++]?.path ?? '')
      if (this.tooSlow.length === MAX_SLOW_FILES) {
        throw new Error('The pattern takes too long. Avoid nested or repeated * and +.')
      }
    }
  }

  /** The next place worth a look, if there is one. */
  #scout(text: string, from: number): { index: number } | null {
    const { scout } = this.pattern
    if (from >= text.length) return null
    if (!scout) return { index: from }
    scout.lastIndex = from
    return scout.exec(text)
  }

  #search(path: string, { text, firstLine }: Passage): void {
    const isAscii = Buffer.byteLength(text) === text.length
    const regex = isAscii ? this.pattern.asciiLine : this.pattern.line
    const { stages } = this.pattern
    let line = firstLine
    let counted = 0
    for (let from = 0; this.wantsMoreOf(path);) {
      const index = this.#scout(text, from)?.index
      if (index === undefined) return
      const start = index === from ? from : text.lastIndexOf('\n', index - 1) + 1
      const lineEnd = text.indexOf('\n', index)
      const end = lineEnd === -1 ? text.length : lineEnd
      const content = text.slice(start, text[end - 1] === '\r' ? end - 1 : end)
      from = end + 1
      if (content.length > SHOWN_LENGTH && !stages.some((each) => passes(each, content))) continue
      const at = content.search(regex)
      if (at === -1) continue
      line += countOf(text.slice(counted, start), '\n')
      counted = start
      this.matches.push({ path, line, text: excerpt(content, at) })
    }
  }
}
