import { type KeyboardEvent, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Reply } from '../../../shared/api/contract.ts'
import type { PageElement, PagePoint, Size } from '../../../shared/browser.ts'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { pointOf } from './PageInputs.tsx'

export type Picked = NonNullable<Reply<'browser:pick'>>

const STEP = 16
const MOVES: Record<string, [number, number]> = {
  ArrowLeft: [-STEP, 0],
  ArrowRight: [STEP, 0],
  ArrowUp: [0, -STEP],
  ArrowDown: [0, STEP],
}

const percent = (part: number, whole: number) => `${(100 * part) / whole}%`

export const Highlight = ({ box, size }: { box: PageElement['box']; size: Size }) => (
  <span
    className="browser-highlight"
    style={{
      left: percent(box.x, size.width),
      top: percent(box.y, size.height),
      width: percent(box.width, size.width),
      height: percent(box.height, size.height),
    }}
  />
)

interface Props {
  conversationId: string
  size: Size
  onPick: (picked: Picked) => void
}

/** Lies over the page, so that picking a button does not press it. */
export function Picker({ conversationId, size, onPick }: Props) {
  const { t } = useTranslation('browser')
  const layer = useRef<HTMLButtonElement>(null)
  const [at, setAt] = useState<PagePoint>({ x: size.width / 2, y: size.height / 2 })
  const [element, setElement] = useState<PageElement | null>(null)

  useEffect(() => layer.current?.focus(), [])
  useEffect(() => {
    request('browser:element', { conversationId, at }).then(setElement).catch(showError)
  }, [conversationId, at])

  function move(event: KeyboardEvent) {
    const [x, y] = MOVES[event.key] ?? []
    if (x === undefined || y === undefined) return
    event.preventDefault()
    const within = (value: number, end: number) => Math.min(end - 1, Math.max(0, value))
    setAt({ x: within(at.x + x, size.width), y: within(at.y + y, size.height) })
  }

  const pick = (point: PagePoint) =>
    void request('browser:pick', { conversationId, at: point })
      .then((picked) => picked && onPick(picked))
      .catch(showError)

  return (
    <button
      ref={layer}
      type="button"
      className="browser-layer browser-picker"
      aria-label={t('pickThis', { selector: element?.selector ?? '' })}
      onKeyDown={move}
      onMouseMove={(event) => setAt(pointOf(event, size))}
      onClick={(event) => pick(event.detail > 0 ? pointOf(event, size) : at)}
      onWheel={(event) => {
        const input = { type: 'mouseWheel', ...at, deltaY: -event.deltaY } as const
        request('browser:input', { conversationId, input }).catch(showError)
      }}
    >
      {element && <Highlight box={element.box} size={size} />}
      <span
        className="browser-point"
        style={{ left: percent(at.x, size.width), top: percent(at.y, size.height) }}
      />
    </button>
  )
}
