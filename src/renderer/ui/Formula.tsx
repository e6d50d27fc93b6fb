import { useEffect, useRef, useState } from 'react'
import type { FormulaToken } from './markdown-lexer.ts'

/** TeX as MathML. What cannot be read as TeX stays as it was written. */
export function Formula({ token: { raw, text, isBlock } }: { token: FormulaToken }) {
  const element = useRef<HTMLSpanElement>(null)
  const [drawn, setDrawn] = useState<string>()
  useEffect(() => {
    let isWanted = true
    import('temml')
      .then(({ default: temml }) => {
        if (!isWanted || !element.current) return undefined
        const limits = { maxExpand: 200, maxSize: [20, 400] as [number, number] }
        temml.render(text, element.current, { displayMode: isBlock, throwOnError: true, ...limits })
        return setDrawn(text)
      })
      .catch(() => setDrawn(undefined))
    return () => void (isWanted = false)
  }, [text, isBlock])
  return (
    <span className="markdown-formula" data-block={isBlock || undefined}>
      <span ref={element} hidden={drawn !== text} />
      {drawn !== text && raw}
    </span>
  )
}
