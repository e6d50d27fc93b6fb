import { type ReactNode, useEffect, useRef, useState } from 'react'

/** How far outside the view a block is already drawn. */
const MARGIN = '800px'

interface LazyBlockProps {
  /** The height in pixels that stands in for the content until it has been drawn once. */
  estimate: number
  /** Keeps the content in the page wherever the block lies. */
  isPinned?: boolean
  children: () => ReactNode
}

/**
 * One stretch of a long list, which is in the page only while it is near the view. The browser's
 * scroll anchoring holds the view still when a guessed height gives way to the real one.
 */
export function LazyBlock({ estimate, isPinned = false, children }: LazyBlockProps) {
  const element = useRef<HTMLDivElement>(null)
  // Null while it is near. A block that was pinned stays until its height has been measured.
  const [heightAway, setHeightAway] = useState(isPinned ? null : estimate)
  if (isPinned && heightAway !== null) setHeightAway(null)

  useEffect(() => {
    if (isPinned || !element.current) return undefined
    const observer = new IntersectionObserver(
      (changes) => {
        const { isIntersecting, boundingClientRect, target } = changes.at(-1)!
        const isInUse = isIntersecting || target.contains(document.activeElement)
        setHeightAway(isInUse ? null : boundingClientRect.height || estimate)
      },
      { rootMargin: MARGIN, scrollMargin: MARGIN },
    )
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [isPinned, estimate])

  return heightAway === null ? (
    <div ref={element} style={{ display: 'flow-root' }}>
      {children()}
    </div>
  ) : (
    <div ref={element} style={{ height: heightAway, overflowAnchor: 'none' }} />
  )
}
