import type { ComponentType } from 'react'
import type { SidePaneKind } from '../../state/side-pane.ts'
import { useFetch } from '../../use-fetch.ts'
import { Pending } from '../undo/parts.tsx'
import { Boundary } from './Boundary.tsx'

interface Place {
  folder: string
  conversationId: string
}

const PANES: Record<SidePaneKind, () => Promise<ComponentType<Place>>> = {
  browser: async () => (await import('../browser/BrowserPane.tsx')).BrowserPane,
  review: async () => (await import('../review/ReviewPane.tsx')).ReviewPane,
}

export function SidePane({ kind, ...place }: Place & { kind: SidePaneKind }) {
  // Not `lazy`: React holds back for 300 ms what has been suspended.
  const { value: Pane, problem, isCurrent } = useFetch([kind], PANES[kind])
  if (problem) return <Pending problem={problem} />
  return (
    <Boundary key={kind + place.conversationId}>
      {isCurrent && Pane && <Pane {...place} />}
    </Boundary>
  )
}
