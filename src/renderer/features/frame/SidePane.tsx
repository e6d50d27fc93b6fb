import type { ComponentType } from 'react'
import type { SidePaneKind } from '../../state/side-pane.ts'
import { lazyComponent } from '../../ui/lazy.ts'
import { Boundary } from './Boundary.tsx'

interface Place {
  folder: string
  conversationId: string
}

const PANES: Record<SidePaneKind, ComponentType<Place>> = {
  browser: lazyComponent(async () => (await import('../browser/BrowserPane.tsx')).BrowserPane),
  review: lazyComponent(async () => (await import('../review/ReviewPane.tsx')).ReviewPane),
}

export function SidePane({ kind, ...place }: Place & { kind: SidePaneKind }) {
  const Pane = PANES[kind]
  return (
    <Boundary key={kind + place.conversationId}>
      <Pane {...place} />
    </Boundary>
  )
}
