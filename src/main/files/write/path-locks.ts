/** Lets one piece of work at a time change a path, across the conversations of a folder. */
export class PathLocks {
  readonly #last = new Map<string, Promise<unknown>>()

  /** Runs `work` once all earlier work on this real path has settled. */
  async hold<T>(path: string, work: () => Promise<T>): Promise<T> {
    // Where the disk ignores case, two spellings of a new file are one file.
    const key = path.normalize().toLowerCase()
    const result = this.#last.get(key)?.then(work, work) ?? work()
    this.#last.set(key, result)
    try {
      return await result
    } finally {
      if (this.#last.get(key) === result) this.#last.delete(key)
    }
  }
}
