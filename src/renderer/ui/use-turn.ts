import { useEffect, useState } from 'react'

const waiting: (() => void)[] = []

/** The latest comes first, since the end of a text is what is in view. */
function serve(): void {
  waiting.pop()?.()
  if (waiting.length > 0) requestIdleCallback(serve, { timeout: 100 })
}

/** False until it is this component's turn to do heavy work. One goes at a time, between input. */
export function useTurn(isFirst: boolean): boolean {
  const [hasCome, setHasCome] = useState(isFirst)
  useEffect(() => {
    if (!hasCome && waiting.push(() => setHasCome(true)) === 1)
      requestIdleCallback(serve, { timeout: 100 })
  }, [hasCome])
  return hasCome
}
