import { type KeyboardEvent, type MouseEvent, useId, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import type { PageInput, PagePoint, PointerInput, Size } from '../../../shared/browser.ts'
import { request } from '../../bridge.ts'
import { isComposing } from '../../ui/keys.ts'
import { showError } from '../../ui/Toasts.tsx'

/** Where on the page the pointer is, given that the page is drawn smaller. */
export function pointOf(
  { clientX, clientY, currentTarget }: MouseEvent,
  { width }: Size,
): PagePoint {
  const box = currentTarget.getBoundingClientRect()
  const scale = width / box.width
  return { x: Math.round((clientX - box.x) * scale), y: Math.round((clientY - box.y) * scale) }
}

interface Props {
  conversationId: string
  size: Size
  onLeave: () => void
}

/** Passes the pointer and the keyboard to the page. Typing goes through a field, for input methods. */
export function PageInputs({ conversationId, size, onLeave }: Props) {
  const { t } = useTranslation('browser')
  const field = useRef<HTMLTextAreaElement>(null)
  const hintId = useId()
  const send = (input: PageInput) =>
    void request('browser:input', { conversationId, input }).catch(showError)

  function point(type: PointerInput['type'], event: MouseEvent) {
    if (event.button !== 0) return
    send({
      type,
      ...pointOf(event, size),
      clickCount: event.detail,
      isPressed: event.buttons === 1,
    })
  }

  function takeFocus(event: MouseEvent) {
    event.preventDefault()
    // An input method shows its candidates beside the field.
    const { offsetX, offsetY } = event.nativeEvent
    Object.assign(field.current!.style, { left: `${offsetX}px`, top: `${offsetY}px` })
    field.current!.focus({ preventScroll: true })
    point('mouseDown', event)
  }

  function passKey(event: KeyboardEvent) {
    const { key, ctrlKey, metaKey, shiftKey, altKey } = event
    const isShortcut = (ctrlKey && !altKey) || metaKey
    // Pasting arrives as text, and the app keeps its own shortcuts.
    if (isComposing(event) || key === 'Dead' || (isShortcut && /^[^acxz]$/i.test(key))) return
    if (key === 'Insert' || (ctrlKey && key === 'Tab')) return
    event.preventDefault()
    event.stopPropagation()
    const held = {
      Control: isShortcut && ctrlKey,
      Meta: metaKey,
      Shift: shiftKey,
      Alt: altKey && key.length > 1,
    }
    const modifiers = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? name : []))
    send({ key: [...modifiers, key].join('+') })
    if (key === 'Escape') onLeave()
  }

  function passText({ currentTarget }: { currentTarget: HTMLTextAreaElement }) {
    if (currentTarget.value) send({ text: currentTarget.value })
    currentTarget.value = ''
  }

  return (
    <>
      <div
        className="browser-layer"
        onMouseDown={takeFocus}
        onMouseUp={(event) => point('mouseUp', event)}
        onMouseMove={(event) => point('mouseMove', event)}
        onWheel={(event) =>
          send({
            type: 'mouseWheel',
            ...pointOf(event, size),
            deltaX: -event.deltaX,
            deltaY: -event.deltaY,
          })
        }
      />
      <textarea
        ref={field}
        className="browser-keys"
        aria-label={t('page')}
        aria-describedby={hintId}
        onKeyDown={passKey}
        onInput={(event) => event.nativeEvent.isComposing || passText(event)}
        onCompositionEnd={passText}
      />
      <span id={hintId} className="browser-keys-hint">
        {t('keysHint')}
      </span>
    </>
  )
}
