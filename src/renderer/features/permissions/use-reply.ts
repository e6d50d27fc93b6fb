import { useEffect, useState } from 'react'
import type { Args, Reply, RequestName } from '../../../shared/api/contract.ts'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'

const send = request as <Name extends RequestName>(
  name: Name,
  args: unknown,
) => Promise<Reply<Name>>

/**
 * The reply to a request, asked for again when its arguments change or on `reload`. The last reply
 * stays until the next one comes. Null arguments ask nothing.
 */
export function useReply<Name extends RequestName>(
  name: Name,
  args: Args<Name> | null,
  delayMs = 0,
) {
  const key = JSON.stringify({ args })
  const [round, setRound] = useState(0)
  const [last, setLast] = useState<{ key: string; reply: Reply<Name> }>()

  useEffect(() => {
    const { args: current } = JSON.parse(key) as { args: unknown }
    if (current === null) return undefined
    let isWanted = true
    const timer = setTimeout(() => {
      send(name, current).then((reply) => isWanted && setLast({ key, reply }), showError)
    }, delayMs)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [name, key, delayMs, round])

  return { reply: last?.reply, isCurrent: last?.key === key, reload: () => setRound((n) => n + 1) }
}
