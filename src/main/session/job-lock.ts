import { UserError } from '../../shared/phrase.ts'

/** Lets one job at a time have a conversation: a turn, a compaction, an undo. */
export class JobLock {
  readonly #onChange: () => void
  #job: { isTurn: boolean; controller: AbortController; finished: Promise<unknown> } | undefined

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  get isTaken(): boolean {
    return this.#job !== undefined
  }

  /** Whether the agent is at work, as against the app on the person's behalf. */
  get isTurn(): boolean {
    return this.#job?.isTurn ?? false
  }

  take<T>(isTurn: boolean, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#job) throw new UserError('conversation:busy')
    const controller = new AbortController()
    const finished = Promise.resolve(controller.signal)
      .then(work)
      .finally(() => {
        this.#job = undefined
        this.#onChange()
      })
    this.#job = { isTurn, controller, finished }
    this.#onChange()
    return finished
  }

  abort(): void {
    this.#job?.controller.abort()
  }

  /** Resolves when the present job ends, however it does. */
  async released(): Promise<void> {
    await this.#job?.finished.catch(() => {})
  }
}
