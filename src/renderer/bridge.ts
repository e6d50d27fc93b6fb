import type { Args, Bridge, Events, Reply, RequestName } from '../shared/api/contract.ts'
import { UserError } from '../shared/phrase.ts'

declare global {
  interface Window {
    countersign: Bridge
  }
}

/** Asks the main process. A failure rejects with a `UserError`. */
export async function request<Name extends RequestName>(
  name: Name,
  ...[args]: Args<Name> extends void ? [] : [Args<Name>]
): Promise<Reply<Name>> {
  const settled = await window.countersign.request(name, args)
  if ('problem' in settled) throw new UserError(settled.problem.key, settled.problem.params)
  return settled.value as Reply<Name>
}

const listeners = new Map<keyof Events, Set<(payload: never) => void>>()

window.countersign.onEvent((name, payload) => {
  for (const listener of listeners.get(name) ?? []) listener(payload as never)
})

/** Returns the function that ends the subscription. */
export function subscribe<Name extends keyof Events>(
  name: Name,
  listener: (payload: Events[Name]) => void,
): () => void {
  const named = listeners.get(name) ?? new Set()
  listeners.set(name, named.add(listener))
  return () => void named.delete(listener)
}
