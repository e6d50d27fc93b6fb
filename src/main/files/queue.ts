/** Runs pieces of work one after another, in the order in which they come. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve()
  #unfinished = 0

  get isEmpty(): boolean {
    return this.#unfinished === 0
  }

  run<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(work)
    const finish = () => this.#unfinished--
    this.#unfinished++
    this.#last = result.then(finish, finish)
    return result
  }
}
