import { setMaxListeners } from 'node:events'
import type { CommandEffect } from '../../shared/effects.ts'
import type { Deadline } from './deadline.ts'
import { hostKeyOf, isLoopback, plainHost, type Failures } from './sandbox/network/network.ts'
import type { ProxyClient } from './sandbox/network/proxy.ts'
import type { Reverted } from './sandbox/tamper-guard.ts'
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
  /** It runs a script or a build, whose files are not known. */
  hasUnreadCode?: boolean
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
  readonly request: CommandRun
  readonly job: Job
  readonly output: Output
  readonly completion: Promise<Completion>
  /** Hosts that were refused and that no result has reported yet. */
  readonly deniedHosts: string[] = []
  /** Likewise, why hosts that were allowed could not be reached. */
  readonly unreachable: string[] = []
  /** Likewise, the changes that the sandbox did not keep. */
  readonly reverted: Reverted[] = []
  /** Hosts that were allowed only once it had ended. */
  readonly allowedLate: string[] = []
  /** When its last report was made, or else when it began. */
  reportedAt = Date.now()
  deadline: Deadline | undefined
  onOutput: () => void = () => {}
  readonly #askHost: AskHost
  readonly #answers = new Map<string, Promise<boolean>>()
  /** The hosts that the person is being asked about, by their keys. */
  readonly #open = new Map<string, string>()
  readonly #over = new AbortController()
  readonly signal = this.#over.signal
  readonly #portsTimer: NodeJS.Timeout | undefined
  #failures: (() => Failures) | undefined

  constructor(
    pooled: PooledShell,
    job: Job,
    output: Output,
    askHost: AskHost,
    request: CommandRun,
  ) {
    const { watch } = (this.request = request)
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
    const answer = this.#answers.get(key) ?? this.#ask(host, port, key)
    this.#answers.set(key, answer)
    return answer
  }

  noteUnreachable(reason: string): void {
    const { unreachable } = this
    if (unreachable.length < 10 && !unreachable.includes(reason)) unreachable.push(reason)
  }

  /** Gives it the answers that came too late for its last run. */
  allow(keys: string[]): void {
    for (const key of keys) this.#answers.set(key, Promise.resolve(true))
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

  /** Has the sandbox take in what it has changed so far. */
  async settle(isBackground: boolean): Promise<void> {
    const reverted = await this.pooled.sandboxed?.launch.settle(isBackground)
    this.reverted.push(...(reverted ?? []))
  }

  /**
   * A client may give up while the person reads. This keeps open the questions that the command
   * was likely after, unlike a check for updates, and notes the hosts that are then allowed.
   */
  async awaitAnswers(hasFailed: boolean): Promise<void> {
    const command = [this.job.command].flat().join(' ')
    const wanted = [...this.#open].filter(
      ([, host]) => hasFailed || isLoopback(host) || command.includes(host),
    )
    for (const [key] of wanted) if (await this.#answers.get(key)) this.allowedLate.push(key)
  }

  /** Withdraws its open questions and closes its connections. */
  finish(): void {
    this.deadline?.cancel()
    clearInterval(this.#portsTimer)
    this.#over.abort(null)
    this.pooled.sandboxed?.network.hostPorts?.updateSoon()
  }

  async #ask(host: string, port: number, key: string): Promise<boolean> {
    this.#open.set(key, host)
    const asking = this.#askHost(host, port, this.signal).catch(() => false)
    const isAllowed = await (this.deadline?.pausedDuring(asking) ?? asking)
    this.#open.delete(key)
    if (!isAllowed && !this.signal.aborted) this.deniedHosts.push(hostKeyOf(host, port))
    return isAllowed
  }
}
