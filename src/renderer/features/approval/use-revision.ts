import { useState } from 'react'
import type { Approval, Revision } from '../../../shared/approvals.ts'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'

/** The engine does not echo a revision, so a snapshot that stays loaded has an older one than this. */
let latest: { id: string; revision: Revision } | undefined

/** What the person has made of a question. The engine keeps it until they answer. */
export function useRevision({ id, conversationId, revision: saved = {} }: Approval) {
  const [revision, show] = useState(latest?.id === id ? latest.revision : saved)

  function revise(change: Revision): void {
    const next = { ...(latest?.id === id ? latest.revision : revision), ...change }
    latest = { id, revision: next }
    show(next)
    request('approval:revise', { conversationId, approvalId: id, revision: next }).catch(showError)
  }
  return [revision, revise] as const
}
