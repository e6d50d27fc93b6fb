import { addAbortListener } from 'node:events'

/** Stops waiting when the signal aborts, by throwing its reason. The work itself goes on. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise: aborted, reject } = Promise.withResolvers<never>()
  const listener = addAbortListener(signal, () => reject(signal.reason))
  return Promise.race([work, aborted]).finally(() => listener[Symbol.dispose]())
}
