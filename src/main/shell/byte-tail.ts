/**
 * The end of a stream of bytes, passed in and out as latin1 strings. It is stored in a buffer,
 * because keeping the strings makes the heap grow when a command floods its output.
 */
export class ByteTail {
  readonly #kept: number
  readonly #buffer: Buffer
  #length = 0

  /** It holds at least the last `kept` bytes. */
  constructor(kept: number) {
    this.#kept = kept
    this.#buffer = Buffer.allocUnsafeSlow(4 * kept)
  }

  append(bytes: string): void {
    const end = bytes.slice(-this.#kept)
    if (this.#length + end.length > this.#buffer.length) {
      this.#buffer.copyWithin(0, this.#length - this.#kept, this.#length)
      this.#length = this.#kept
    }
    this.#length += this.#buffer.write(end, this.#length, 'latin1')
  }

  last(count = this.#kept): string {
    const start = Math.max(0, this.#length - Math.min(count, this.#kept))
    return this.#buffer.toString('latin1', start, this.#length)
  }
}
