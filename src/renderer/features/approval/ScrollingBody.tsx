import { ChevronsDown } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'

/** Scrolls, and says so while part of what is being approved lies out of sight. */
export function ScrollingBody({ children }: { children: ReactNode }) {
  const { t } = useTranslation('approval')
  const scroller = useRef<HTMLDivElement>(null)
  const end = useRef<HTMLDivElement>(null)
  const [hasMore, setHasMore] = useState(false)

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setHasMore(!entries.at(-1)?.isIntersecting),
      { root: scroller.current, rootMargin: '8px' },
    )
    if (end.current) observer.observe(end.current)
    return () => observer.disconnect()
  }, [])

  return (
    <>
      <div
        className="approval-body"
        ref={scroller}
        tabIndex={0}
        role="group"
        aria-label={t('details')}
      >
        {children}
        <div ref={end} className="approval-end" />
      </div>
      {hasMore && (
        <button
          type="button"
          className="approval-more"
          onClick={() => end.current?.scrollIntoView()}
        >
          <ChevronsDown size={14} aria-hidden />
          {t('moreBelow')}
        </button>
      )}
    </>
  )
}
