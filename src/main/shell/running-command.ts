import { setMaxListeners } from 'node:events'
import type { CommandEffect } from '../../shared/effects.ts'
import type { Deadline } from './deadline.ts'
import { hostKeyOf, plainHost, type Failures } from './sandbox/network/network.ts'
import type { ProxyClient } from './sandbox/network/proxy.ts'
import type { Output } from './output.ts'
import type { PooledShell } from './shell-starter.ts'
import type { Completion, Job } from './shell.ts'
import type { Silence } from './silence.ts'
import type { StatusWatch } from './status-watch.ts'

export type AskHost = (host: string, port: number, signal: AbortSignal) => Promise<boolean>

export interface CommandRun {
  effect: CommandEffect
  /** Runs these words, in the root and leaving no state, in place of the effect's command line. */
  argv?: string[]
  /** The person read it and approved it. */
  isByPerson: boolean
  /** Runs it in the sandbox with the project read-only and no network. */
  onlyReads?: boolean
  /** It only reads through files, so it needs none of the denied ones that builds do. */
  isSearch?: boolean
  watch?: StatusWatch
  silence?: Silence
  timeoutSeconds: number
  /** The most characters that the report may have. */
  limit: number
  signal: AbortSignal
  showOutput(tail: () => string): void
}

/** How soon a running command finds a server that the person starts. */
const HOST_PORTS_MS = 1000

/** One command in a shell, with its output and the answers that the person gave about it. */
export class RunningCommand implements ProxyClient {
  readonly pooled: PooledShell
  readonly job: Job
  readonly output: Output
  readonly completion: Promise<Completion>
  /** Hosts that were refused and that no result has reported yet. */
  readonly deniedHosts: string[] = []
  /** Likewise, why hosts that were allowed could not be reached. */
  readonly unreachable: string[] = []
  /** When its last report was made, or else when it began. */
  reportedAt = Date.now()
  deadline: Deadline | undefined
  onOutput: () => void = () => {}
  readonly #askHost: AskHost
  readonly #answers = new Map<string, Promise<boolean>>()
  readonly #over = new AbortController()
  readonly signal = this.#over.signal
  readonly #portsTimer: NodeJS.Timeout | undefined
  #failures: (() => Failures) | undefined

  constructor(
    pooled: PooledShell,
    job: Job,
    output: Output,
    askHost: AskHost,
    watch?: StatusWatch,
  ) {
    this.pooled = pooled
    this.job = job
    this.output = output
    this.#askHost = askHost
    setMaxListeners(0, this.signal)
    pooled.client = this
    const network = pooled.sandboxed?.network
    this.#failures = network?.watchFailures?.()
    this.#portsTimer =
      network && setInterval(() => void network.hostPorts?.update(), HOST_PORTS_MS).unref()
    const take = (bytes: Buffer): void => {
      output.push(bytes)
      this.onOutput()
    }
    const watchSetup = watch?.setup(job.functions ?? {})
    this.completion = pooled.shell.run({ ...job, watchSetup }, watch?.reader(take) ?? take)
  }

  mayReach(host: string, port: number): Promise<boolean> {
    const key = hostKeyOf(plainHost(host), port)
    const answer = this.#answers.get(key) ?? this.#ask(host, port, hostKeyOf(host, port))
    this.#answers.set(key, answer)
    return answer
  }

  noteUnreachable(reason: string): void {
    const { unreachable } = this
    if (unreachable.length < 10 && !unreachable.includes(reason)) unreachable.push(reason)
  }

  pids(): number[] {
    return this.pooled.shell.pids()
  }

  /** Those since the last time, where the system counts them. */
  takeNetworkFailures(): Failures | undefined {
    const failures = this.#failures?.()
    this.#failures = this.pooled.sandboxed?.network.watchFailures?.()
    return failures
  }

  /** Withdraws its open questions and closes its connections. */
  finish(): void {
    this.deadline?.cancel()
    clearInterval(this.#portsTimer)
    this.#over.abort(null)
  }

  async #ask(host: string, port: number, name: string): Promise<boolean> {
    const asking = this.#askHost(host, port, this.signal).catch(() => false)
    const isAllowed = await (this.deadline?.pausedDuring(asking) ?? asking)
    if (!isAllowed && !this.signal.aborted) this.deniedHosts.push(name)
    return isAllowed
  }
}
