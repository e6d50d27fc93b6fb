import type { BranchStatus } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'
import { useRefresh } from './use-refresh.ts'

/** Null outside a repository, and undefined until that is known. */
export function useBranch(conversationId: string, delayMs = 0): BranchStatus | null | undefined {
  const load = () => request('git:branch', { conversationId })
  const { value, isCurrent, reload } = useFetch([conversationId], load, { delayMs })
  useRefresh(conversationId, reload)
  return isCurrent ? value : undefined
}
