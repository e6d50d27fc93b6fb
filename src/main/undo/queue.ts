/** Runs pieces of work one after another, in the order in which they come. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve()
  #length = 0

  /** How many pieces run or wait. */
  get length(): number {
    return this.#length
  }

  run<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(work)
    const leave = (): number => this.#length--
    this.#length++
    this.#last = result.then(leave, leave)
    return result
  }
}
