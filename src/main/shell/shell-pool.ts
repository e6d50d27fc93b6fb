import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { unlessAborted } from '../files/abort.ts'
import { closedIn, isConfined, isOffline, ShellStarter } from './shell-starter.ts'
import type { PooledShell, ShellKind, StarterOptions } from './shell-starter.ts'

/** Long enough for a command's result to reach the model first. */
const RENEW_AFTER_MS = 100
const SENDING_MS = 1000

/** Keeps one conversation's shell for each confinement, and replaces one that is out of date. */
export class ShellPool {
  readonly starter: ShellStarter
  readonly #options: StarterOptions
  readonly #idle = new Map<ShellKind, Promise<PooledShell>>()
  readonly #starting = new Set<Promise<unknown>>()
  readonly #shells = new Set<PooledShell>()
  #pendingTakes = 0
  #activityCount = 0
  #isDisposed = false

  constructor(options: StarterOptions) {
    this.#options = options
    this.starter = new ShellStarter(options)
  }

  /** Starts a shell, or replaces one that is out of date, ahead of the command that will need it. */
  warm(confinement: ShellKind): void {
    if (this.#isDisposed) return
    this.#noteActivity()
    this.starter.session?.network?.hostPorts?.updateSoon()
    const starting = this.#renew(this.#idle.get(confinement), confinement)
    this.#idle.set(confinement, starting)
    this.#starting.add(starting)
    // The command that needs this shell tries again, and reports why it fails.
    starting.finally(() => this.#starting.delete(starting)).catch(() => {})
  }

  /** Null if the signal aborts first, as it may while a huge folder is searched for repositories. */
  async take(
    confinement: ShellKind,
    signal: AbortSignal,
    opened: number[] = [],
  ): Promise<PooledShell | null> {
    if (signal.aborted) return null
    const taking = this.#take(confinement, opened)
    await unlessAborted(taking, signal).catch(() => {})
    if (!signal.aborted) return taking
    taking.then((late) => this.giveBack(late)).catch(() => {})
    return null
  }

  async giveBack(pooled: PooledShell): Promise<void> {
    const { shell, confinement } = pooled
    pooled.client = undefined
    pooled.isTaken = false
    this.#noteActivity()
    if (!shell.isReusable || this.#idle.has(confinement)) return shell.end()
    const idle = Promise.resolve(pooled)
    this.#idle.set(confinement, idle)
    pooled.onSettled = () => void this.#renewIfOutdated(idle)
  }

  /** Ends the shells and the sandbox's network. The next command starts them again. */
  async endIdleShells(): Promise<void> {
    // Its idle time starts again, but not at once: there may be too many idle pools.
    if (this.starter.session?.isSending)
      return void setTimeout(() => this.#noteActivity(), SENDING_MS).unref()
    const activityCount = this.#activityCount
    await Promise.allSettled(this.#starting)
    const shells = [...this.#shells].map(({ shell }) => shell)
    const daemons = await Promise.all(shells.map(async (shell) => shell.hasDaemons?.()))
    if (daemons.includes(true) || activityCount !== this.#activityCount) return
    this.#idle.clear()
    await Promise.all([...shells.map((shell) => shell.end()), this.starter.session?.closeNetwork()])
  }

  async dispose(): Promise<void> {
    this.#isDisposed = true
    this.#noteActivity()
    await Promise.allSettled(this.#starting)
    await Promise.all([...this.#shells].map(({ shell }) => shell.end()))
    await this.starter.session?.dispose()
  }

  /** A background command keeps its shell taken, so the pool is never idle while one runs. */
  #noteActivity(): void {
    const { idlePools } = this.#options.sandbox
    const isBusy = this.#pendingTakes > 0 || [...this.#shells].some(({ isTaken }) => isTaken)
    this.#activityCount++
    if (isBusy || this.#isDisposed) idlePools.delete(this)
    else idlePools.add(this)
  }

  async #take(confinement: ShellKind, opened: number[]): Promise<PooledShell> {
    const idle = this.#idle.get(confinement)
    this.#idle.delete(confinement)
    this.#pendingTakes++
    this.#noteActivity()
    try {
      await idle?.catch(() => undefined)
      if (isConfined(confinement) && !isOffline(confinement))
        await this.starter.session?.network?.update?.()
      const pooled = await this.#renew(idle, confinement, opened)
      await pooled.sandboxed?.network.hostPorts?.beforeCommand()
      pooled.isTaken = true
      return pooled
    } finally {
      this.#pendingTakes--
      this.#noteActivity()
    }
  }

  /** After a change of git's settings, say, the new sandbox starts while the model replies. */
  async #renewIfOutdated(idle: Promise<PooledShell>): Promise<void> {
    const { sandboxed, confinement } = await idle
    await delay(RENEW_AFTER_MS, undefined, { ref: false })
    if (!sandboxed || confinement !== 'sandboxed' || this.#idle.get(confinement) !== idle) return
    if (sandboxed.launch.isSpent || !sandboxed.layout.isCurrent()) this.warm(confinement)
  }

  async #renew(
    idle: Promise<PooledShell> | undefined,
    confinement: ShellKind,
    opened: number[] = [],
  ) {
    const pooled = await idle?.catch(() => undefined)
    if (pooled && (await this.#isUpToDate(pooled, opened))) return pooled
    void pooled?.shell.end()
    return this.#start(confinement, opened)
  }

  async #isUpToDate(
    { shell, confinement, sandboxed }: PooledShell,
    opened: number[],
  ): Promise<boolean> {
    if (!sandboxed) return shell.isReusable
    const { session, layout, network, launch, closedPorts, openedPorts } = sandboxed
    const ports = [closedIn(network, confinement, opened), opened]
    if (!isDeepStrictEqual(ports, [closedPorts, openedPorts])) return false
    const [isRefreshed, current] = await Promise.all([
      shell.isReusable && session.refresh(launch),
      this.starter.layoutFor(session, confinement),
    ])
    launch.take()
    const isAlive = shell.isReusable && network.isOpen && !launch.isSpent
    return isAlive && isRefreshed && current === layout
  }

  async #start(confinement: ShellKind, opened: number[] = []): Promise<PooledShell> {
    if (this.#isDisposed) throw new Error('The conversation has been closed.')
    const starting = this.starter.start(confinement, opened).then((pooled) => {
      this.#shells.add(pooled)
      void pooled.shell.ended.then(() => {
        this.#shells.delete(pooled)
        if (pooled.isTaken) this.#noteActivity()
      })
      return pooled
    })
    this.#starting.add(starting)
    return starting.finally(() => this.#starting.delete(starting))
  }
}
