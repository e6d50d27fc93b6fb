import { useEffect, useEffectEvent, useState } from 'react'
import { type Phrase, phraseOf } from '../../../shared/phrase.ts'

export interface Loaded<Value> {
  value?: Value
  problem?: Phrase
}

/** Loads once, when first wanted. The failure is returned, to be shown in place. */
export function useLoaded<Value>(load: () => Promise<Value>, isWanted = true): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({})
  const start = useEffectEvent(load)
  useEffect(() => {
    if (!isWanted) return undefined
    let isCurrent = true
    start().then(
      (value) => isCurrent && setLoaded({ value }),
      (error) => isCurrent && setLoaded({ problem: phraseOf(error) }),
    )
    return () => {
      isCurrent = false
    }
  }, [isWanted])
  return loaded
}
