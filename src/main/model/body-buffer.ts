/**
 * The bytes of one history's requests. Each begins like the one before, so only its end is copied.
 * A body is good until the next is joined.
 */
export class BodyBuffer {
  #parts: readonly Buffer[] = []
  #bytes = Buffer.alloc(0)

  join(parts: readonly Buffer[]): Buffer {
    let kept = 0
    let length = 0
    for (const part of parts) {
      const former = this.#parts[kept]
      if (part !== former && !former?.equals(part)) break
      length += part.length
      kept++
    }
    const fresh = parts.slice(kept)
    const needed = fresh.reduce((sum, part) => sum + part.length, length)
    if (needed > this.#bytes.length) this.#grow(needed * 2, length)
    for (const part of fresh) {
      this.#bytes.set(part, length)
      length += part.length
    }
    this.#parts = parts
    return this.#bytes.subarray(0, length)
  }

  /** The system gives it memory only as it is written. */
  #grow(capacity: number, used: number): void {
    const larger = Buffer.allocUnsafeSlow(capacity)
    this.#bytes.copy(larger, 0, 0, used)
    this.#bytes = larger
  }
}
