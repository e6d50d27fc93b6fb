import { listenersOf, loopbacksOf, readNetworkFile } from './listeners.ts'
import type { Relay } from './relays.ts'

/** Each takes a small process. The lowest are kept, since servers that people name have low ports. */
const MAX_STAND_INS = 96
const RESCAN_MS = 500
/** Long enough for a command's connections to close and its result to leave. */
const RESCAN_DELAY_MS = 100

/** The host's ports on which the app itself has opened a sandbox's server. */
export const publishedPorts = new Set<number>()

type Listen = (address: string, port: number) => Promise<Relay | undefined>

/** Costs microseconds, and nearly always changes when a server starts or ends. */
const socketCounts = (): string =>
  ['sockstat', 'sockstat6']
    .map((name) => /^TCP6?: inuse \d+/m.exec(readNetworkFile(process.pid, name))?.[0])
    .join()

/** A stand-in on the private loopback for each server of the person's, so that any client finds it. */
export class HostPorts {
  readonly #listen: Listen
  readonly #standIns = new Map<string, { port: number; relay: Relay }>()
  readonly #freeNext: number[] = []
  #leftFree = new Set<number>()
  #updating: Promise<void> = Promise.resolve()
  #scanned = { counts: '', at: 0 }

  constructor(listen: Listen) {
    this.#listen = listen
  }

  get ports(): number[] {
    return [...new Set([...this.#standIns.values()].map(({ port }) => port))]
  }

  /** Waits only if the host's servers have visibly changed. Otherwise it may look again by the way. */
  update(looksAgain = true): Promise<void> {
    const counts = socketCounts()
    const hasChanged = counts !== this.#scanned.counts
    const earlier = this.#updating
    if (hasChanged || (looksAgain && performance.now() - this.#scanned.at > RESCAN_MS)) {
      this.#scanned = { counts, at: performance.now() }
      this.#updating = earlier.then(() => this.#match()).catch(() => {})
    }
    return hasChanged ? this.#updating : earlier
  }

  /** Lets the next command's own server have these ports. */
  freeForNextCommand(ports: number[]): void {
    this.#freeNext.push(...ports)
  }

  beforeCommand(): Promise<void> {
    if (this.#freeNext.length + this.#leftFree.size > 0) this.#scanned.counts = ''
    this.#leftFree = new Set(this.#freeNext.splice(0))
    return this.update(false)
  }

  /** A scan takes milliseconds, so it is done while the model replies, and not as a command runs. */
  updateSoon(): void {
    setTimeout(() => void this.update(), RESCAN_DELAY_MS).unref()
  }

  async #match(): Promise<void> {
    const servers = (await listenersOf(process.pid))
      .filter(({ port }) => !publishedPorts.has(port) && !this.#leftFree.has(port))
      .toSorted((a, b) => a.port - b.port)
      .flatMap((listener) => loopbacksOf(listener).map((address) => ({ ...listener, address })))
      .slice(0, MAX_STAND_INS)
    const wanted = new Map(servers.map((server) => [`${server.address} ${server.port}`, server]))
    const closing = [...this.#standIns].map(async ([key, { relay }]) => {
      if (wanted.has(key)) return
      await relay.close()
      this.#standIns.delete(key)
    })
    const opening = [...wanted].map(async ([key, { address, port }]) => {
      const relay = this.#standIns.has(key) ? undefined : await this.#listen(address, port)
      if (relay) this.#standIns.set(key, { port, relay })
    })
    await Promise.all([...closing, ...opening])
  }
}
