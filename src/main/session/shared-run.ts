/** Work of which only one runs at a time: whoever asks meanwhile gets the result of that one. */
export class SharedRun<Result> {
  readonly #ending = new AbortController()
  #running: Promise<Result> | undefined

  join(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    return (this.#running ??= work(this.#ending.signal).finally(() => (this.#running = undefined)))
  }

  /** Aborts the work, and waits until it has cleaned up. */
  async dispose(): Promise<void> {
    this.#ending.abort()
    await this.#running?.catch(() => {})
  }
}
