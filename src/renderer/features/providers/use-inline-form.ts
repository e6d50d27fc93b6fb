import { useRef, useState } from 'react'

/**
 * A part that opens in place, inside an element that takes `holder`. Closing moves the focus there:
 * it would otherwise fall out of the dialog, and Escape and Tab with it.
 */
export function useInlineForm<Subject>(initial?: Subject) {
  const [shown, open] = useState(initial)
  const ref = useRef<HTMLDivElement>(null)
  function close() {
    ref.current?.focus()
    open(undefined)
  }
  return { shown, open, close, holder: { ref, tabIndex: -1 } }
}
