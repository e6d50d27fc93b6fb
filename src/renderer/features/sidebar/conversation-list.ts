import { useEffect } from 'react'
import { create } from 'zustand'
import type { ConversationSummary } from '../../../shared/conversation.ts'
import { request, subscribe } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { useDesktop } from '../../state/desktop.ts'
import { showError, showToast } from '../../ui/Toasts.tsx'

/** Of every folder, newest first. */
export const useSummaries = create<ConversationSummary[]>(() => [])

export const useSummary = (id: string): ConversationSummary | undefined =>
  useSummaries((summaries) => summaries.find((summary) => summary.id === id))

/** A conversation in a worktree is listed under the folder that it came from. */
export const homeOf = ({ worktreeOf, folder }: ConversationSummary): string => worktreeOf ?? folder

const without = (id: string) => useSummaries.getState().filter((summary) => summary.id !== id)

function put(summary: ConversationSummary): void {
  const summaries = [summary, ...without(summary.id)].sort((a, b) => b.updatedAt - a.updatedAt)
  useSummaries.setState(summaries, true)
}

function drop({ conversationId }: { conversationId: string }): void {
  const dropped = useSummaries.getState().find(({ id }) => id === conversationId)
  useSummaries.setState(without(conversationId), true)
  const { conversationId: shownId, show } = useDesktop.getState()
  if (!dropped || shownId !== conversationId) return
  request('folder:open', { folder: homeOf(dropped) }).then(show, (error) => {
    show(null)
    showError(error)
  })
}

/** Keeps the list current for as long as the component is mounted. */
export function useConversationList(): void {
  useEffect(() => {
    const endings = [subscribe('conversation:listed', put), subscribe('conversation:deleted', drop)]
    request('conversations:list').then((all) => useSummaries.setState(all, true), showError)
    return () => endings.forEach((end) => end())
  }, [])
}

/** Moves among the conversations of the shown folder, in the sidebar's order. */
export function stepConversation(step: 1 | -1): void {
  const { conversationId, selectConversation } = useDesktop.getState()
  const shown = useSummaries.getState().find(({ id }) => id === conversationId)
  if (!shown) return
  const siblings = useSummaries.getState().filter((other) => homeOf(other) === homeOf(shown))
  selectConversation(siblings.at((siblings.indexOf(shown) + step) % siblings.length) ?? shown)
}

export function exportConversation(conversationId: string, format: 'markdown' | 'json'): void {
  request('conversation:export', { conversationId, format })
    .then((file) => request('desktop:save', file))
    .then((isSaved) => isSaved && showToast(i18next.t('desktop:sidebar.exported')), showError)
}
