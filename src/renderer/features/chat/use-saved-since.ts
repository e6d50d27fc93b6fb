import { useEffect, useState } from 'react'
import { request, subscribe } from '../../bridge.ts'
import { peekConversation } from '../../state/conversations.ts'
import { useFetch } from '../../use-fetch.ts'
import { useChat } from './chat-context.ts'

const QUIET_MS = 500
const MAX_PATHS = 1000

/** The files that were saved since the last turn ended, as in the person's editor. */
export function useSavedSince(isWanted: boolean): string[] {
  const { conversationId } = useChat()
  const [round, setRound] = useState(0)
  useEffect(() => {
    if (!isWanted) return undefined
    const lookAgain = () => setRound((earlier) => earlier + 1)
    const unsubscribe = subscribe('files:changed', lookAgain)
    window.addEventListener('focus', lookAgain)
    return () => {
      unsubscribe()
      window.removeEventListener('focus', lookAgain)
    }
  }, [isWanted])

  async function load() {
    const { summary, entries } = peekConversation(conversationId)!
    const { at } = entries.findLast(({ type }) => type === 'assistant' || type === 'result')!
    const changed = entries.flatMap((entry) => ('changes' in entry && entry.changes) || [])
    const edited = changed.flatMap(({ files }) => files.filter(({ isBuilt }) => !isBuilt))
    const paths = [...new Set(edited.map(({ path }) => path))]
    return request('files:modified-since', {
      folder: summary.folder,
      at,
      paths: paths.slice(-MAX_PATHS),
    })
  }
  return (
    useFetch(isWanted ? [conversationId, round] : null, load, { delayMs: QUIET_MS }).value ?? []
  )
}
