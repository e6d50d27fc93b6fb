const OPEN = '<think>'
const CLOSE = '</think>'

interface Output {
  onThinking(text: string): void
  onText(text: string): void
}

/** How many of the text's last characters could be the start of the closing tag. */
function unfinishedTagLength(text: string): number {
  const start = text.lastIndexOf('<')
  return start >= 0 && CLOSE.startsWith(text.slice(start)) ? text.length - start : 0
}

/** Splits a streamed text that begins with `<think>`. Later in an answer, the tag is only text. */
export class ThinkTags {
  readonly #output: Output
  #place: 'start' | 'thinking' | 'after' | 'answer' = 'start'
  #held = ''

  constructor(output: Output) {
    this.#output = output
  }

  add(text: string): void {
    if (this.#place === 'answer') return this.#output.onText(text)
    this.#held += text
    if (this.#place === 'start') this.#readStart()
    if (this.#place === 'thinking') this.#readThinking()
    if (this.#place === 'after') {
      this.#held = this.#held.trimStart()
      if (this.#held) this.end()
    }
  }

  /** Gives out what was held back as a possible part of a tag. */
  end(): void {
    if (this.#held) this.#output[this.#place === 'thinking' ? 'onThinking' : 'onText'](this.#held)
    this.#held = ''
    this.#place = 'answer'
  }

  #readStart(): void {
    const text = this.#held.trimStart()
    if (text.startsWith(OPEN)) {
      this.#held = text.slice(OPEN.length)
      this.#place = 'thinking'
    } else if (!OPEN.startsWith(text)) this.end()
  }

  #readThinking(): void {
    const text = this.#held
    const close = text.indexOf(CLOSE)
    const end = close >= 0 ? close : text.length - unfinishedTagLength(text)
    if (end > 0) this.#output.onThinking(text.slice(0, end))
    this.#held = text.slice(close >= 0 ? end + CLOSE.length : end)
    if (close >= 0) this.#place = 'after'
  }
}
