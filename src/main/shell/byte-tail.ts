/**
 * The end of a stream of bytes, which come and go as latin1 strings. Kept as strings, they would
 * outlive collections and so make the heap grow under a flood.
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
