import { useEffect } from 'react'
import { create } from 'zustand'
import type { BranchStatus } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'
import { useRefresh } from './use-refresh.ts'

/** Git waits until the window has been drawn. */
const START_DELAY_MS = 300

const useBranches = create<Record<string, BranchStatus | null | undefined>>(() => ({}))

/** Null outside a repository, and undefined until that is known. */
export const useBranch = (conversationId: string): BranchStatus | null | undefined =>
  useBranches((all) => all[conversationId])

/** The header keeps it up to date for all who show it. */
export function useBranchLoading(conversationId: string): void {
  const load = () => request('git:branch', { conversationId })
  const { value, isCurrent, reload } = useFetch([conversationId], load, { delayMs: START_DELAY_MS })
  useRefresh(conversationId, 'branch', reload)
  useEffect(() => {
    if (isCurrent) useBranches.setState({ [conversationId]: value })
  }, [conversationId, isCurrent, value])
}
