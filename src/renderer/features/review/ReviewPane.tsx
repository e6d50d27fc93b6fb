import { X } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import type { ReviewView } from '../../../shared/api/review.ts'
import { changeIdsIn } from '../../../shared/change-ids.ts'
import {
  type BranchStatus,
  MAX_REVIEWED_FILES,
  REVIEW_SCOPES,
  type ReviewFile,
  type ReviewScope,
} from '../../../shared/review.ts'
import { runCommand } from '../../state/commands.ts'
import { useConversation } from '../../state/conversations.ts'
import { closeSidePane } from '../../state/side-pane.ts'
import { IconButton } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { Pending } from '../undo/parts.tsx'
import { CommentsBar } from './Comments.tsx'
import { CommitBar } from './CommitBar.tsx'
import { FileList } from './FileList.tsx'
import { FileSection } from './FileSection.tsx'
import { openReview, useReviewViews } from './open.ts'
import { useBranch } from './use-branch.ts'
import { useChoice } from './use-choice.ts'
import { useReview } from './use-review.ts'
import '../../ui/diff.css'
import './review.css'

const NEEDS_GIT: ReviewScope[] = ['uncommitted', 'branch']

const NO_FILES: ReviewFile[] = []

function Changes({ view, branch }: { view: ReviewView; branch?: BranchStatus | null }) {
  const { t } = useTranslation(['review', 'undo'])
  const { review, problem } = useReview(view)
  const diffs = useRef<VirtuosoHandle>(null)
  const files = review?.files ?? NO_FILES
  const { chosen, unshown, count, canChoose, isChosen, choose } = useChoice(
    view,
    files,
    Boolean(branch),
  )
  const choiceOf = (file: ReviewFile) => (
    <Checkbox
      aria-label={t('git.include', { path: file.path })}
      isDisabled={!canChoose(file.path)}
      isSelected={canChoose(file.path) && isChosen(file.path)}
      onChange={(isWanted) => choose([file], isWanted)}
    />
  )
  const gap = { forgotten: 'undo:changes.incomplete', 'too-many': 'tooMany' } as const
  return (
    <>
      {review?.base && <p className="review-note">{t('against', { base: review.base })}</p>}
      {review?.gap && (
        <p className="review-note">{t(gap[review.gap], { limit: MAX_REVIEWED_FILES })}</p>
      )}
      {files.length > 0 ? (
        <>
          <FileList
            view={view}
            files={files}
            leading={count > 0 ? choiceOf : undefined}
            onPick={(at) => diffs.current?.scrollToIndex(at)}
          >
            {count > 0 && (
              <Checkbox
                aria-label={t('git.includeAll')}
                isSelected={chosen.length === count}
                onChange={(isWanted) => choose(files, isWanted)}
              />
            )}
          </FileList>
          <Virtuoso
            ref={diffs}
            className="review-diffs"
            data={files}
            defaultItemHeight={400}
            initialItemCount={1}
            increaseViewportBy={500}
            computeItemKey={(_, file) => file.path}
            itemContent={(_, file) => <FileSection view={view} file={file} />}
          />
        </>
      ) : (
        <div className="review-empty">
          {review ? <p>{t(`empty.${view.scope}`)}</p> : <Pending problem={problem} />}
        </div>
      )}
      <CommentsBar conversationId={view.conversationId} />
      {branch && (
        <CommitBar
          conversationId={view.conversationId}
          branch={branch}
          files={chosen}
          unshown={unshown}
        />
      )}
    </>
  )
}

function close() {
  closeSidePane()
  runCommand('focus-composer')
}

export function ReviewPane({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation(['review', 'common'])
  const branch = useBranch(conversationId)
  const { scope: chosen, changeIds } = useReviewViews((views) => views[conversationId]) ?? {}
  // The first scope is chosen once the conversation has loaded, and then stays under the reader.
  const hasChangesNow = useConversation(
    conversationId,
    ({ entries }) => changeIdsIn(entries).length > 0,
  )
  const [hasChanges, setHasChanges] = useState(hasChangesNow)
  if (hasChanges === undefined && hasChangesNow !== undefined) setHasChanges(hasChangesNow)
  const scope = chosen ?? (hasChanges || branch === null ? 'conversation' : 'uncommitted')
  const view = useMemo(
    () => ({ conversationId, scope, changeIds: scope === 'turn' ? changeIds : undefined }),
    [conversationId, scope, changeIds],
  )
  const pane = useRef<HTMLElement>(null)
  useEffect(() => {
    if (!document.querySelector('[role=alertdialog]')) pane.current?.focus()
  }, [])

  return (
    <section
      ref={pane}
      tabIndex={-1}
      className="review"
      aria-label={t('title')}
      onKeyDown={({ key, target }) =>
        key === 'Escape' && !(target instanceof HTMLTextAreaElement) && close()
      }
    >
      <Tabs
        className="review-tabs"
        selectedKey={scope}
        disabledKeys={branch === null ? NEEDS_GIT : []}
        onSelectionChange={(key) =>
          openReview({ conversationId, changeIds, scope: key as ReviewScope })
        }
      >
        <div className="review-bar review-head">
          <TabList aria-label={t('scope')} className="review-scopes">
            {REVIEW_SCOPES.map((each) => (
              <Tab key={each} id={each} className="review-scope">
                {t(`scopes.${each}`)}
              </Tab>
            ))}
          </TabList>
          <IconButton icon={X} label={t('close')} onPress={close} />
        </div>
        <TabPanel key={JSON.stringify(view)} id={scope} className="review-body">
          <Changes view={view} branch={branch} />
        </TabPanel>
      </Tabs>
    </section>
  )
}
