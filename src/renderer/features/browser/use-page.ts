import { useEffect, useState } from 'react'
import type { PageState } from '../../../shared/browser.ts'
import { request, subscribe } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'

const NO_PAGE: PageState = {
  url: '',
  title: '',
  width: 'desktop',
  isLoading: false,
  canGoBack: false,
}
/** Each picture costs the main process some milliseconds, so a moving page is shown at this pace. */
const FRAME_GAP_MS = 30

export function usePageState(conversationId: string): PageState {
  const [state, setState] = useState<PageState>()
  useEffect(() => {
    request('browser:state', { conversationId })
      .then((first) => setState((newer) => newer ?? first ?? NO_PAGE))
      .catch(showError)
    return subscribe('browser:changed', (change) => {
      if (change.conversationId === conversationId) setState(change.state)
    })
  }, [conversationId])
  return state ?? NO_PAGE
}

/** The address of the page's latest picture. None is fetched while the window is hidden. */
export function usePicture(conversationId: string): string | undefined {
  const [picture, setPicture] = useState<string>()
  useEffect(() => {
    let isWanted = true
    async function follow(after: number) {
      const frame = await request('browser:frame', { conversationId, after }).catch(() => null)
      if (!isWanted) return
      if (frame) setPicture(`data:image/jpeg;base64,${frame.jpeg}`)
      const next = () => requestAnimationFrame(() => void follow(frame?.serial ?? after))
      setTimeout(next, FRAME_GAP_MS)
    }
    void follow(0)
    return () => void (isWanted = false)
  }, [conversationId])
  return picture
}
