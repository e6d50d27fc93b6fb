import { Undo2 } from 'lucide-react'
import { memo } from 'react'
import { useTranslation } from 'react-i18next'
import type { ReviewView } from '../../../shared/api/review.ts'
import type { ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { IconButton } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { Pending } from '../undo/parts.tsx'
import { useWork } from '../undo/use-undo.tsx'
import { knownDiff, loadDiff } from './diffs.ts'
import { FileDiff } from './FileDiff.tsx'
import { changeNotes, useNotes } from './notes.ts'
import { refreshReview } from './use-refresh.ts'

const ROW_HEIGHT = 19

export const viewedKey = ({ scope }: ReviewView, { path }: ReviewFile): string => `${scope}:${path}`

/** One file of the review. Marked as viewed, it folds until it changes again. */
export const FileSection = memo(({ view, file }: { view: ReviewView; file: ReviewFile }) => {
  const { t } = useTranslation(['review', 'undo'])
  const { conversationId } = view
  const { path, renamedFrom, stamp, counts } = file
  const key = viewedKey(view, file)
  const isViewed = useNotes(conversationId, ({ viewed }) => viewed[key] === stamp)
  const diff = knownDiff(file)
  const { problem } = useFetch(isViewed ? null : [stamp, !diff], () => loadDiff(view, file))
  const { run } = useWork()

  const revert = (hunk?: number) =>
    run(async () => {
      await request('review:revert', { ...view, file, hunk }).finally(refreshReview)
    })
  const mark = (isNowViewed: boolean) =>
    changeNotes(conversationId, ({ viewed: { [key]: _earlier, ...others } }) => ({
      viewed: isNowViewed ? { ...others, [key]: stamp } : others,
    }))
  const expectedRows = Math.min((counts ? counts.added + counts.removed : 12) + 8, 60)
  return (
    <div role="group" aria-label={path} className="review-file">
      <div className="review-file-head">
        <span className={`undo-kind undo-kind-${file.kind}`}>{t(`undo:kind.${file.kind}`)}</span>
        <code className="review-space">
          <VisibleText text={renamedFrom ? `${renamedFrom} → ${path}` : path} />
        </code>
        <IconButton icon={Undo2} label={t('revertFile', { path })} onPress={() => revert()} />
        <Checkbox isSelected={isViewed} onChange={mark}>
          {t('viewed')}
        </Checkbox>
      </div>
      {!isViewed && diff && (
        <FileDiff key={stamp} view={view} file={file} diff={diff} onRevert={revert} />
      )}
      {!isViewed && !diff && (
        <div className="diff-note" style={{ height: problem ? 'auto' : expectedRows * ROW_HEIGHT }}>
          <Pending problem={problem} />
        </div>
      )}
    </div>
  )
})
