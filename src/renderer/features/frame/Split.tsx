import { type ReactNode, type Ref, useRef, useState } from 'react'
import { Group, Panel, type PanelImperativeHandle, Separator } from 'react-resizable-panels'
import { prefer, useSettings } from '../../state/preferences.ts'

interface SplitProps {
  /** The side pane's size is remembered under this name. */
  name: string
  label: string
  side: 'left' | 'right' | 'bottom'
  size: { usual: number; least: number; leastOfRest: number }
  /** What the side pane holds. Without it, the rest takes all the room. */
  pane: ReactNode
  children: ReactNode
}

const paneSizes = () => useSettings.getState().preferences.paneSizes

/** A pane beside the rest, with a splitter. It keeps its size when the window's changes. */
export function Split({ name, label, side, size, pane, children }: SplitProps) {
  const handle = useRef<PanelImperativeHandle>(null)

  function remember() {
    const pixels = handle.current?.getSize().inPixels
    if (pixels) prefer({ paneSizes: { ...paneSizes(), [name]: Math.round(pixels) } })
  }

  const sidePane = pane && (
    <SidePane key={name} id={name} size={size} handle={handle}>
      {pane}
    </SidePane>
  )
  const splitter = pane && <Separator className="splitter" aria-label={label} />
  return (
    <Group
      orientation={side === 'bottom' ? 'vertical' : 'horizontal'}
      resizeTargetMinimumSize={{ coarse: 20, fine: 6 }}
      onLayoutChanged={(_, { isUserInteraction }) =>
        isUserInteraction && requestAnimationFrame(remember)
      }
    >
      {side === 'left' && sidePane}
      {side === 'left' && splitter}
      <Panel className="pane" minSize={size.leastOfRest}>
        {children}
      </Panel>
      {side !== 'left' && splitter}
      {side !== 'left' && sidePane}
    </Group>
  )
}

interface SidePaneProps extends Pick<SplitProps, 'size' | 'children'> {
  id: string
  handle: Ref<PanelImperativeHandle | null>
}

function SidePane({ id, size, handle, children }: SidePaneProps) {
  const [remembered] = useState(() => paneSizes()[id])
  return (
    <Panel
      id={`pane-${id}`}
      className="pane"
      panelRef={handle}
      defaultSize={remembered ?? size.usual}
      minSize={size.least}
      groupResizeBehavior="preserve-pixel-size"
    >
      {children}
    </Panel>
  )
}
