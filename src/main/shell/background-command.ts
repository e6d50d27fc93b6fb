import { setTimeout as delay } from 'node:timers/promises'
import type { BackgroundProcess } from '../../shared/conversation.ts'
import type { RunningCommand } from './running-command.ts'

/** No event says that a port has opened, so ports are scanned after output and at the start. */
const SCAN_AFTER_OUTPUT_MS = 150
const FIRST_SCANS_MS = [500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000]
const LOCAL_URL = /\b(https?):\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})\b/g

const LOOK_EVERY_MS = 50

export interface Wait {
  seconds: number
  /** Text to wait for, in any case. Alternatives are parted by `|`. Left out, it waits for the end. */
  until?: string
  signal: AbortSignal
}

/** A command that goes on while the conversation does: asked for, or left running by `&`. */
export class BackgroundCommand {
  readonly running: RunningCommand
  readonly ended: Promise<void>
  /** Whether the model knows that it has ended. */
  isEndTold = false
  /** What its first result showed. The call that waits for it may have been written before that. */
  firstOutput = ''
  #outputCount = 0
  #summary: BackgroundProcess
  readonly #onChange: () => void
  readonly #timers: NodeJS.Timeout[]
  #nextScan: NodeJS.Timeout | undefined
  #wasStopped = false

  constructor(id: string, command: string, running: RunningCommand, onChange: () => void) {
    this.running = running
    this.#summary = { id, command, isRunning: true, urls: [] }
    this.#onChange = onChange
    const scan = () => void this.findServers()
    this.#timers = FIRST_SCANS_MS.map((ms) => setTimeout(scan, ms).unref())
    running.onOutput = () => {
      this.#outputCount++
      this.#nextScan ??= setTimeout(scan, SCAN_AFTER_OUTPUT_MS)
    }
    this.ended = this.#follow()
  }

  get summary(): BackgroundProcess {
    return this.#summary
  }

  async stop(): Promise<void> {
    this.#wasStopped = true
    await this.running.pooled.shell.end()
    this.running.finish()
    await this.ended
  }

  /** False if the time ran out first. */
  async wait({ seconds, until = '', signal }: Wait): Promise<boolean> {
    const texts = until.toLowerCase().split('|').filter(Boolean)
    const end = performance.now() + seconds * 1000
    let seenCount = -1
    while (this.#summary.isRunning && !signal.aborted) {
      if (texts.length > 0 && seenCount !== this.#outputCount) {
        seenCount = this.#outputCount
        const output = (this.firstOutput + (await this.running.output.peek())).toLowerCase()
        if (texts.some((text) => output.includes(text))) break
      }
      if (performance.now() >= end) return false
      await Promise.race([this.ended, delay(LOOK_EVERY_MS)])
    }
    return true
  }

  async findServers(): Promise<void> {
    clearTimeout(this.#nextScan)
    this.#nextScan = undefined
    if (!this.#summary.isRunning) return
    const urls = (await this.#publish()) ?? this.#printedUrls()
    if (this.#summary.isRunning && urls.join() !== this.#summary.urls.join()) this.#update({ urls })
  }

  #publish(): Promise<string[]> | undefined {
    const { shell, sandboxed } = this.running.pooled
    return sandboxed?.session.network?.publish?.(shell.pids()).catch(() => [])
  }

  #printedUrls(): string[] {
    const printed = [...this.running.output.live().matchAll(LOCAL_URL)]
    const urls = printed.map(([, scheme, port]) => `${scheme}://localhost:${port}`)
    return [...new Set([...this.#summary.urls, ...urls])].slice(0, 8)
  }

  async #follow(): Promise<void> {
    const { shell, sandboxed } = this.running.pooled
    using _files = sandboxed?.launch.hold()
    const completion = await this.running.completion.catch(() => undefined)
    await (completion?.hasLeftovers ? shell.ended : shell.end())
    await this.running.settle(true).catch(() => {})
    if (!this.#wasStopped) await this.running.awaitNetwork({ ...completion, hasLeftovers: false })
    this.running.finish()
    for (const timer of [...this.#timers, this.#nextScan]) clearTimeout(timer)
    // With no process left, this closes the bridges to its ports.
    await this.#publish()
    const isOwnStatus = !this.#wasStopped && !completion?.hasLeftovers
    const exitCode = (isOwnStatus ? completion?.exitCode : undefined) ?? undefined
    this.#update({ isRunning: false, exitCode, urls: [] })
  }

  #update(change: Partial<BackgroundProcess>): void {
    this.#summary = { ...this.#summary, ...change }
    this.#onChange()
  }
}
