import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Virtuoso } from 'react-virtuoso'
import type { ReviewView } from '../../../shared/api/review.ts'
import type { LineCounts, ReviewFile } from '../../../shared/review.ts'
import { Button } from '../../ui/Button.tsx'
import { LayoutButton } from '../../ui/DiffView.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { viewedKey } from './FileSection.tsx'
import { useNotes } from './notes.ts'
import { useCounts } from './use-review.ts'

const ROW_HEIGHT = 26
const ROWS_IN_VIEW = 5.5

const Counts = ({ added, removed }: LineCounts) => (
  <span className="review-counts">
    <span className="diff-total-added">+{added}</span>{' '}
    <span className="diff-total-removed">−{removed}</span>
  </span>
)

interface FileListProps {
  view: ReviewView
  files: ReviewFile[]
  onPick: (index: number) => void
  leading?: (file: ReviewFile) => ReactNode
  /** Shown in the bar above the rows. */
  children?: ReactNode
}

export function FileList({ view, files, onPick, leading, children }: FileListProps) {
  const { t } = useTranslation(['review', 'undo'])
  const [isOpen, setOpen] = useState(true)
  const viewed = useNotes(view.conversationId, (notes) => notes.viewed)
  const countsOf = useCounts(view, files)
  const isViewed = (file: ReviewFile) => viewed[viewedKey(view, file)] === file.stamp
  const counts = files.flatMap((file) => countsOf(file) ?? [])
  const sum = (name: keyof LineCounts) => counts.reduce((total, each) => total + each[name], 0)

  function row(index: number, file: ReviewFile) {
    const own = countsOf(file)
    return (
      <div className="row review-row">
        {leading?.(file)}
        <button type="button" className="row-main" title={file.path} onClick={() => onPick(index)}>
          <span className={`undo-kind undo-kind-${file.kind}`}>{t(`undo:kind.${file.kind}`)}</span>
          <span className="truncate review-space">
            <VisibleText text={file.path} />
          </span>
          {isViewed(file) && <Check size={14} role="img" aria-label={t('viewed')} />}
          {own && <Counts {...own} />}
        </button>
      </div>
    )
  }
  return (
    <div className="review-list">
      <div className="review-bar">
        {children}
        <Button variant="ghost" aria-expanded={isOpen} onPress={() => setOpen(!isOpen)}>
          {t('undo:changes.count', { count: files.length })}
        </Button>
        {counts.length === files.length && <Counts added={sum('added')} removed={sum('removed')} />}
        <span className="review-space" />
        {t('viewedCount', { viewed: files.filter(isViewed).length, total: files.length })}
        <LayoutButton />
      </div>
      {isOpen && (
        <Virtuoso
          data={files}
          tabIndex={-1}
          fixedItemHeight={ROW_HEIGHT}
          increaseViewportBy={ROW_HEIGHT * 2}
          style={{ height: Math.min(files.length, ROWS_IN_VIEW) * ROW_HEIGHT }}
          itemContent={row}
        />
      )}
    </div>
  )
}
