import { useEffect, useEffectEvent } from 'react'
import { create } from 'zustand'
import { changesIn } from '../../../shared/change-ids.ts'
import type { Entry } from '../../../shared/log.ts'
import { subscribe } from '../../bridge.ts'
import { peekConversation } from '../../state/conversations.ts'

const DELAY_MS = 250
/** A terminal that has been quiet this long may have finished a git command. */
const TERMINAL_QUIET_MS = 1000
/** No event tells of a save in a folder that the window does not watch. */
const POLL_MS = 5000

const isCommand = (entry: Entry): boolean =>
  entry.type === 'decision' && entry.effects.some(({ kind }) => kind === 'command')

const useRefreshes = create(() => 0)

/** For after the person has changed files or git through the app. */
export const refreshReview = (): void => useRefreshes.setState((count) => count + 1, true)

/** Calls `reload` when the conversation's files, or its branch, may have changed. */
export function useRefresh(conversationId: string, about: 'files' | 'branch', reload: () => void) {
  const run = useEffectEvent(reload)

  useEffect(() => {
    let timer: number | undefined
    let hasRunCommands = false
    const after = (delay: number) => {
      clearTimeout(timer)
      timer = window.setTimeout(() => run(), delay)
    }
    // While the agent works, git is asked only when the agent has changed something.
    const ifIdle = () =>
      peekConversation(conversationId)?.status.activity === 'idle' && after(DELAY_MS)
    const isFiles = about === 'files'
    const poll = isFiles ? setInterval(() => document.hasFocus() && ifIdle(), POLL_MS) : undefined
    window.addEventListener('focus', ifIdle)
    const endings = [
      useRefreshes.subscribe(() => run()),
      subscribe('files:changed', () => isFiles && ifIdle()),
      subscribe('terminal:output', () => after(TERMINAL_QUIET_MS)),
      subscribe('conversation:updated', ({ conversationId: id, entries = [], status }) => {
        if (id !== conversationId) return
        if (changesIn(entries).some(({ git }) => isFiles || git)) after(DELAY_MS)
        // A push or a fetch changes nothing that undo records.
        hasRunCommands ||= entries.some(isCommand)
        if (isFiles || !hasRunCommands || status?.activity !== 'idle') return
        hasRunCommands = false
        after(DELAY_MS)
      }),
    ]
    return () => {
      clearTimeout(timer)
      clearInterval(poll)
      window.removeEventListener('focus', ifIdle)
      for (const end of endings) end()
    }
  }, [conversationId, about])
}
