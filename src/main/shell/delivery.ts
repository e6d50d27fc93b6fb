// In a terminal the system goes on sending for a client that has hung up. Here the app does, and
// only for as long as the command counts as running.
import { setTimeout as delay } from 'node:timers/promises'
import type { Traffic } from './sandbox/network/network.ts'

/** A question that is open for longer is with the person, and not with their rules. */
export const RULE_ANSWER_MS = 250
const MAX_IDLE_MS = 2000
const MAX_MS = 30_000

/** Waits for what a command's clients sent before they ended. False if a server would not take it. */
export async function awaitDelivery(
  traffic: Traffic,
  isAsking: () => boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const start = performance.now()
  let last = { bytes: -1, at: start }
  while (!signal.aborted && (await traffic.hasUnsent())) {
    const [bytes, now] = [traffic.sentBytes(), performance.now()]
    if (isAsking() && now - start > RULE_ANSWER_MS) break
    if (bytes !== last.bytes) last = { bytes, at: now }
    if (now - last.at > MAX_IDLE_MS || now - start > MAX_MS) return false
    await delay(1 + (now - start) / 10)
  }
  return true
}
