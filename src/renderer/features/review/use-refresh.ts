import { useEffect, useEffectEvent } from 'react'
import { create } from 'zustand'
import { subscribe } from '../../bridge.ts'
import { useConversation } from '../../state/conversations.ts'

const DELAY_MS = 250
/** No event tells of a commit in a terminal, or of a save in a folder that the tree does not show. */
const POLL_MS = 5000

const useRefreshes = create(() => 0)

/** For after the person has changed files or git through the app. */
export const refreshReview = (): void => useRefreshes.setState((count) => count + 1, true)

/** Calls `reload` when the conversation's files or branch may have changed. */
export function useRefresh(conversationId: string, reload: () => void): void {
  const run = useEffectEvent(reload)
  const isIdle = useConversation(conversationId, ({ status }) => status.activity === 'idle')
  const mayLook = useEffectEvent(() => isIdle === true)

  useEffect(() => {
    let timer: number | undefined
    const soon = () => {
      timer ??= window.setTimeout(() => {
        timer = undefined
        run()
      }, DELAY_MS)
    }
    // While the agent works, git is asked only when it has changed something.
    const ifIdle = () => mayLook() && soon()
    const poll = setInterval(() => document.hasFocus() && ifIdle(), POLL_MS)
    window.addEventListener('focus', ifIdle)
    const endings = [
      useRefreshes.subscribe(() => run()),
      subscribe('files:changed', ifIdle),
      subscribe('conversation:updated', (update) => {
        if (update.conversationId !== conversationId) return
        if (update.entries?.some((entry) => 'changes' in entry && entry.changes)) soon()
      }),
    ]
    return () => {
      clearTimeout(timer)
      clearInterval(poll)
      window.removeEventListener('focus', ifIdle)
      for (const end of endings) end()
    }
  }, [conversationId])
}
