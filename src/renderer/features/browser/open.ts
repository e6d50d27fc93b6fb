import { useEffect } from 'react'
import { request, subscribe } from '../../bridge.ts'
import { useCommand } from '../../state/commands.ts'
import { closeSidePane, openSidePane, useSidePane } from '../../state/side-pane.ts'
import { showError } from '../../ui/Toasts.tsx'

/** The conversations whose page has been shown. Once the person closes the pane, it stays closed. */
const shown = new Set<string>()

export function showBrowser(conversationId: string, address?: string): void {
  openSidePane('browser')
  if (address) request('browser:go', { conversationId, address }).catch(showError)
}

/** Answers the command, and shows the first page that the agent opens. */
export function useBrowserOpening(conversationId: string): void {
  useCommand('toggle-browser', () =>
    useSidePane.getState().kind === 'browser' ? closeSidePane() : showBrowser(conversationId),
  )
  useEffect(
    () =>
      subscribe('browser:changed', ({ conversationId: id, state }) => {
        if (id !== conversationId || !state.url || shown.has(id)) return
        shown.add(id)
        if (!useSidePane.getState().kind) showBrowser(id)
      }),
    [conversationId],
  )
}
