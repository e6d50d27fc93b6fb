// A client may connect, send and end before the proxy has heard of it. The proxy lets a connection
// out only for a command that is running, so the command waits for that.
import { setTimeout as delay } from 'node:timers/promises'
import type { Traffic } from './sandbox/network/network.ts'

/** A question that is open for longer is with the person, and not with their rules. */
export const RULE_ANSWER_MS = 250
const MAX_MS = 2000

interface Sender {
  traffic: Traffic | undefined
  opening: Set<unknown>
  isAsking(): boolean
}

export async function awaitConnections(sender: Sender, signal: AbortSignal): Promise<void> {
  const { traffic, opening } = sender
  const start = performance.now()
  // The order matters: a connection passes from the first to the second.
  const isOnItsWay = async () =>
    (traffic?.mayHaveUnseen() && (await traffic.hasUnsent())) || opening.size > 0
  while (!signal.aborted && (await isOnItsWay())) {
    const waited = performance.now() - start
    if (waited > (sender.isAsking() ? RULE_ANSWER_MS : MAX_MS)) return
    await delay(1 + waited / 10)
  }
}
