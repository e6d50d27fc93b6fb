import { setMaxListeners } from 'node:events'
import type { Socket } from 'node:net'
import type { CommandEffect } from '../../shared/effects.ts'
import type { Deadline } from './deadline.ts'
import { awaitConnections, RULE_ANSWER_MS } from './delivery.ts'
import { HostAnswers, type LateAnswers } from './host-answers.ts'
import { hostKeyOf, type Failures, type Traffic } from './sandbox/network/network.ts'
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

interface Parts extends Pick<RunningCommand, 'pooled' | 'request' | 'job' | 'output'> {
  askHost: AskHost
  lateAnswers: LateAnswers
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
  readonly hosts: HostAnswers
  /** What went wrong with hosts that were allowed, until a result has reported it. */
  readonly unreachable: string[] = []
  /** Likewise, the changes that the sandbox did not keep. */
  readonly reverted: Reverted[] = []
  readonly opening = new Set<Socket>()
  hasEndedByItself = false
  /** When its last report was made, or else when it began. */
  reportedAt = Date.now()
  deadline: Deadline | undefined
  onOutput: () => void = () => {}
  readonly #over = new AbortController()
  readonly signal = this.#over.signal
  readonly #portsTimer: NodeJS.Timeout | undefined
  #traffic: Traffic | undefined

  constructor({ pooled, request, job, output, askHost, lateAnswers }: Parts) {
    const { watch, effect } = (this.request = request)
    this.pooled = pooled
    this.job = job
    this.output = output
    const ask = (host: string, port: number) => this.#ask(askHost, host, port)
    this.hosts = new HostAnswers(
      { command: effect.command, cwd: job.cwd },
      lateAnswers,
      ask,
      this.signal,
    )
    setMaxListeners(0, this.signal)
    pooled.client = this
    const network = pooled.sandboxed?.network
    this.#traffic = network?.watchTraffic?.()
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
    return this.hosts.mayReach(host, port)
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
    const failures = this.#traffic?.failures()
    this.#traffic = this.pooled.sandboxed?.network.watchTraffic?.()
    return failures
  }

  /** Once it has ended: waits for its last connections, and for the answers that it was after. */
  async awaitNetwork(completion: Partial<Completion>, signal = this.signal): Promise<void> {
    if (!completion.hasLeftovers) {
      const isAsking = () => this.hosts.isAsking
      await awaitConnections({ traffic: this.#traffic, opening: this.opening, isAsking }, signal)
      this.hasEndedByItself = !signal.aborted
    }
    await this.hosts.awaitOpen(completion, signal)
  }

  /** Has the sandbox take in what it has changed so far. */
  async settle(isBackground: boolean): Promise<void> {
    const reverted = await this.pooled.sandboxed?.launch.settle(isBackground)
    this.reverted.push(...(reverted ?? []))
  }

  /** Withdraws its open questions and closes its connections. */
  finish(): void {
    this.deadline?.cancel()
    clearInterval(this.#portsTimer)
    this.#over.abort(null)
    this.pooled.sandboxed?.network.hostPorts?.updateSoon()
  }

  async #ask(askHost: AskHost, host: string, port: number): Promise<boolean> {
    const since = performance.now()
    const asking = askHost(host, port, this.signal)
    const isAllowed = await (this.deadline?.pausedDuring(asking) ?? asking)
    const isLate = isAllowed && !this.hosts.isOver && performance.now() - since > RULE_ANSWER_MS
    // A client that gave up cannot be told from one that had nothing more to say.
    if (isLate && (await this.#traffic?.hasUnsent())) {
      this.noteUnreachable(
        `A client hung up while the user was asked about ${hostKeyOf(host, port)}. What it had sent was then passed on, even if it reported a timeout.`,
      )
    }
    return isAllowed
  }
}
