import { unlessAborted } from '../files/abort.ts'
import { hostKeyOf, isLoopback, plainHost } from './sandbox/network/network.ts'
import type { Completion } from './shell.ts'

/** Hosts that were allowed after a command had ended. They hold for its next run in the same place. */
export type LateAnswers = Set<{ command: string; directories: string[]; key: string }>

type Run = { command: string; cwd: string }
type Ask = (host: string, port: number) => Promise<boolean>

/** What the person has said about the hosts that one command reaches for. Each is asked once. */
export class HostAnswers {
  /** Hosts that were refused and that no result has reported yet. */
  readonly denied: string[] = []
  /** Likewise, those that were allowed only once the command had ended. */
  readonly allowedLate: string[] = []
  /** No process is left, so a request that still waits is not sent: its client took it for failed. */
  isOver = false
  readonly #run: Run
  readonly #late: LateAnswers
  readonly #ask: Ask
  readonly #signal: AbortSignal
  /** The hosts that were allowed late for an earlier run. */
  readonly #inherited: string[] = []
  readonly #answers = new Map<string, Promise<boolean>>()
  /** The hosts that the person is being asked about, by their keys. */
  readonly #open = new Map<string, string>()

  /** `signal` aborts when the questions are withdrawn. */
  constructor(run: Run, late: LateAnswers, ask: Ask, signal: AbortSignal) {
    this.#run = run
    this.#late = late
    this.#ask = ask
    this.#signal = signal
    for (const answer of late) {
      if (answer.command !== run.command || !answer.directories.includes(run.cwd)) continue
      this.#answers.set(answer.key, Promise.resolve(true))
      this.#inherited.push(answer.key)
      late.delete(answer)
    }
  }

  get isAsking(): boolean {
    return this.#open.size > 0
  }

  async mayReach(host: string, port: number): Promise<boolean> {
    const key = hostKeyOf(plainHost(host), port)
    const answer = this.#answers.get(key) ?? this.#askOnce(host, port, key)
    this.#answers.set(key, answer)
    return (await answer) && !this.isOver
  }

  /**
   * A client may give up while the person reads. This waits for the answers about the hosts that
   * the command was likely after, unlike a check for updates.
   */
  async awaitOpen(completion: Partial<Completion>, signal = this.#signal): Promise<void> {
    const { command, cwd } = this.#run
    const directories = [cwd, completion.state?.cwd ?? cwd]
    this.isOver = !completion.hasLeftovers
    const wanted = [...this.#open].filter(
      ([, host]) => completion.exitCode !== 0 || isLoopback(host) || command.includes(host),
    )
    for (const [key] of wanted) {
      if (!(await unlessAborted(this.#answers.get(key)!, signal).catch(() => false))) continue
      this.allowedLate.push(key)
      // The next run has to get past the earlier hosts to reach this one.
      for (const each of [key, ...this.#inherited.splice(0)]) {
        this.#late.add({ command, directories, key: each })
      }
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
