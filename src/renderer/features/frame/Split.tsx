import { type ReactNode, type RefObject, useEffect, useRef, useState } from 'react'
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
    <SidePane name={name} size={size} handle={handle}>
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

interface SidePaneProps extends Pick<SplitProps, 'name' | 'size' | 'children'> {
  handle: RefObject<PanelImperativeHandle | null>
}

function SidePane({ name, size, handle, children }: SidePaneProps) {
  const pixels = paneSizes()[name] ?? size.usual
  const [firstPixels] = useState(pixels)
  const sizedFor = useRef(name)

  // Under another name the pane takes that name's size, and keeps what it holds.
  useEffect(() => {
    if (sizedFor.current !== name) handle.current?.resize(pixels)
    sizedFor.current = name
  })

  return (
    <Panel
      className="pane"
      panelRef={handle}
      defaultSize={firstPixels}
      minSize={size.least}
      groupResizeBehavior="preserve-pixel-size"
    >
      {children}
    </Panel>
  )
}
