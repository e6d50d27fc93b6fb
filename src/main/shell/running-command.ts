import { setMaxListeners } from 'node:events'
import type { CommandEffect } from '../../shared/effects.ts'
import type { Deadline } from './deadline.ts'
import { hostKeyOf } from './sandbox/network/network.ts'
import type { ProxyClient } from './sandbox/network/proxy.ts'
import type { Output } from './output.ts'
import type { PooledShell } from './shell-pool.ts'
import type { Completion, Job } from './shell.ts'

export type AskHost = (host: string, port: number, signal: AbortSignal) => Promise<boolean>

export interface CommandRun {
  effect: CommandEffect
  /** Runs these words, in the root and leaving no state, in place of the effect's command line. */
  argv?: string[]
  /** Runs it without the variables that earlier commands set. */
  skipsVariables: boolean
  timeoutSeconds: number
  /** The most characters that the report may have. */
  limit: number
  signal: AbortSignal
  showOutput(tail: () => string): void
}

/** One command in a shell, with its output and the answers that the person gave about it. */
export class RunningCommand implements ProxyClient {
  readonly pooled: PooledShell
  readonly output: Output
  readonly completion: Promise<Completion>
  /** Hosts that were refused and that no result has reported yet. */
  readonly deniedHosts: string[] = []
  deadline: Deadline | undefined
  onOutput: () => void = () => {}
  readonly #askHost: AskHost
  readonly #answers = new Map<string, Promise<boolean>>()
  readonly #over = new AbortController()
  readonly signal = this.#over.signal

  constructor(pooled: PooledShell, job: Job, output: Output, askHost: AskHost) {
    this.pooled = pooled
    this.output = output
    this.#askHost = askHost
    setMaxListeners(0, this.signal)
    pooled.client = this
    this.completion = pooled.shell.run(job, (bytes) => {
      output.push(bytes)
      this.onOutput()
    })
  }

  mayReach(host: string, port: number): Promise<boolean> {
    const key = hostKeyOf(host, port)
    const answer = this.#answers.get(key) ?? this.#ask(host, port, key)
    this.#answers.set(key, answer)
    return answer
  }

  /** Withdraws its open questions and closes its connections. */
  finish(): void {
    this.deadline?.cancel()
    this.#over.abort(null)
  }

  async #ask(host: string, port: number, name: string): Promise<boolean> {
    const asking = this.#askHost(host, port, this.signal).catch(() => false)
    const isAllowed = await (this.deadline?.pausedDuring(asking) ?? asking)
    if (!isAllowed && !this.signal.aborted) this.deniedHosts.push(name)
    return isAllowed
  }
}
