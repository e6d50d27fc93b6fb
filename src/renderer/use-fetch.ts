import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react'
import { type Phrase, phraseOf } from '../shared/phrase.ts'
import { coalesced } from './coalesced.ts'

interface FetchOptions {
  /** How long the key must stay the same before the load starts, as while someone types. */
  delayMs?: number
  onError?: (error: unknown) => void
}

export interface Fetched<Value> {
  /** The last answer. It stays until the next one comes. */
  value?: Value
  /** Why the last load failed. */
  problem?: Phrase
  /** Whether `value` is the answer for the present key. */
  isCurrent: boolean
  reload: () => void
}

/**
 * Runs `load`, and again when the key changes or on `reload`. The key is compared as JSON, and an
 * answer for an earlier key is dropped. A null key loads nothing and has no value.
 */
export function useFetch<Value>(
  key: readonly unknown[] | null,
  load: () => Promise<Value>,
  { delayMs = 0, onError }: FetchOptions = {},
): Fetched<Value> {
  const id = key && JSON.stringify(key)
  const [last, setLast] = useState<{ id: string; value?: Value; problem?: Phrase }>()
  if (id === null && last) setLast(undefined)
  const latestLoad = useEffectEvent(load)
  const report = useEffectEvent((error: unknown) => onError?.(error))
  const latestDelay = useEffectEvent(() => delayMs)
  const start = useRef<() => void>(undefined)

  useEffect(() => {
    if (id === null) return undefined
    let isWanted = true
    const run = coalesced(async () => {
      if (!isWanted) return
      try {
        const value = await latestLoad()
        if (isWanted) setLast({ id, value })
      } catch (error) {
        if (!isWanted) return
        setLast({ id, problem: phraseOf(error) })
        report(error)
      }
    })
    start.current = run
    if (latestDelay() > 0) setTimeout(run, latestDelay())
    else run()
    return () => void (isWanted = false)
  }, [id])

  const reload = useCallback(() => start.current?.(), [])
  const isCurrent = last?.id === id && !last.problem
  return { value: last?.value, problem: last?.problem, isCurrent, reload }
}
