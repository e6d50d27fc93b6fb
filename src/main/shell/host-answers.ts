import { unlessAborted } from '../files/abort.ts'
import { hostKeyOf, isLoopback, plainHost } from './sandbox/network/network.ts'

/** By the command, the hosts that were allowed after it had ended. They hold for its next run. */
export type LateAnswers = Map<string, string[]>

type Ask = (host: string, port: number) => Promise<boolean>

/** What the person has said about the hosts that one command reaches for. Each is asked once. */
export class HostAnswers {
  /** Hosts that were refused and that no result has reported yet. */
  readonly denied: string[] = []
  /** Likewise, those that were allowed only once the command had ended. */
  readonly allowedLate: string[] = []
  readonly #command: string
  readonly #late: LateAnswers
  readonly #ask: Ask
  readonly #signal: AbortSignal
  readonly #answers = new Map<string, Promise<boolean>>()
  /** The hosts that the person is being asked about, by their keys. */
  readonly #open = new Map<string, string>()

  /** `signal` aborts when the questions are withdrawn. */
  constructor(command: string, late: LateAnswers, ask: Ask, signal: AbortSignal) {
    this.#command = command
    this.#late = late
    this.#ask = ask
    this.#signal = signal
    for (const key of late.get(command) ?? []) this.#answers.set(key, Promise.resolve(true))
    late.delete(command)
  }

  mayReach(host: string, port: number): Promise<boolean> {
    const key = hostKeyOf(plainHost(host), port)
    const answer = this.#answers.get(key) ?? this.#askOnce(host, port, key)
    this.#answers.set(key, answer)
    return answer
  }

  /**
   * A client may give up while the person reads. This waits for the answers about the hosts that
   * the command was likely after, unlike a check for updates.
   */
  async awaitOpen(hasFailed: boolean, signal = this.#signal): Promise<void> {
    const wanted = [...this.#open].filter(
      ([, host]) => hasFailed || isLoopback(host) || this.#command.includes(host),
    )
    for (const [key] of wanted) {
      if (!(await unlessAborted(this.#answers.get(key)!, signal).catch(() => false))) continue
      this.allowedLate.push(key)
      this.#late.set(this.#command, [...(this.#late.get(this.#command) ?? []), key])
    }
  }

  async #askOnce(host: string, port: number, key: string): Promise<boolean> {
    this.#open.set(key, host)
    const isAllowed = await this.#ask(host, port).catch(() => false)
    this.#open.delete(key)
    if (!isAllowed && !this.#signal.aborted) this.denied.push(hostKeyOf(host, port))
    return isAllowed
  }
}
