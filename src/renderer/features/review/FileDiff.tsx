import { MessageSquarePlus, Undo2, UnfoldVertical } from 'lucide-react'
import { type KeyboardEvent, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useShallow } from 'zustand/react/shallow'
import type { ReviewView } from '../../../shared/api/review.ts'
import type { Hunk } from '../../../shared/diff.ts'
import type { ReviewDiff, ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import type { DiffLine } from '../../ui/diff-lines.ts'
import { HunkLines, type LineExtras } from '../../ui/DiffView.tsx'
import { LazyBlock } from '../../ui/LazyBlock.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { addComment, CommentBox } from './Comments.tsx'
import { useNotes } from './notes.ts'

const ROW_HEIGHT = 19
const EAGER_LINES = 150
const LINES_PER_STEP = 20

interface Props {
  view: ReviewView
  file: ReviewFile
  diff: ReviewDiff
  onRevert: (hunk: number) => void
}

/** Unchanged lines that no hunk shows. `shift` leads from a new number to the old one. */
interface Gap {
  start: number
  end: number
  shift: number
}

/** One before each hunk, and one after the last. */
function gapsOf({ hunks, lineCount }: ReviewDiff): Gap[] {
  return [undefined, ...hunks].map((above, at) => {
    const start = above ? above.newStart + above.newLines : 1
    const shift = above ? above.oldStart + above.oldLines - start : 0
    return { start, end: hunks[at]?.newStart ?? lineCount + 1, shift }
  })
}

function contextOf(lines: string[], start: number, end: number, shift: number): Hunk {
  const kept = lines.slice(start - 1, end - 1).map((line) => ` ${line}`)
  const [oldLines, newLines] = [kept.length, kept.length]
  return { oldStart: start + shift, newStart: start, oldLines, newLines, lines: kept }
}

interface GapProps extends Pick<Props, 'view' | 'file'> {
  gap: Gap
  /** Which of its ends touch a hunk, and so grow. */
  grows: { top: boolean; bottom: boolean }
  extras: LineExtras
}

function Context({ view, file, gap: { start, end, shift }, grows, extras }: GapProps) {
  const { t } = useTranslation('review')
  const [{ lines, reach }, setShown] = useState({ lines: [] as string[], reach: 0 })
  const topEnd = Math.min(start + (grows.top ? reach : 0), end)
  const bottomStart = Math.max(end - (grows.bottom ? reach : 0), topEnd)
  const [top, bottom] = useMemo(
    () => [contextOf(lines, start, topEnd, shift), contextOf(lines, bottomStart, end, shift)],
    [lines, start, topEnd, bottomStart, end, shift],
  )
  const draw = (hunk: Hunk) =>
    hunk.lines.length > 0 && <HunkLines hunk={hunk} path={file.path} extras={extras} />

  async function expand() {
    const all = reach ? lines : await request('review:lines', { ...view, file })
    setShown({ lines: all, reach: reach * 2 + LINES_PER_STEP })
  }
  return (
    <div className="code-text">
      {draw(top)}
      {bottomStart > topEnd && (
        <button type="button" className="review-gap" onClick={() => void expand().catch(showError)}>
          <UnfoldVertical size={13} aria-hidden />
          {t('expand', { count: bottomStart - topEnd })}
        </button>
      )}
      {draw(bottom)}
    </div>
  )
}

/** The lines' buttons are no tab stops: a hunk's own button leads to them, and arrows go on. */
function stepThroughLines(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  event.preventDefault()
  const within = event.currentTarget.closest('.review-file')!
  const buttons = [...within.querySelectorAll<HTMLElement>('.review-line-button')]
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus()
}

const focusFirstChange = (button: Element) =>
  button
    .closest('.review-hunk')
    ?.querySelector<HTMLElement>(':is(.diff-added, .diff-removed) .review-line-button')
    ?.focus()

function useComments(conversationId: string, path: string): LineExtras {
  const { t } = useTranslation('review')
  const comments = useNotes(
    conversationId,
    useShallow((notes) => notes.comments.filter((comment) => comment.path === path)),
  )
  // Translated once, since a page of lines has to be drawn within a frame.
  const label = t('comments.add', { line: '#' })
  const placeOf = ({ kind, oldNumber, newNumber, text }: DiffLine) => ({
    path,
    line: newNumber ?? oldNumber ?? 0,
    isRemoved: kind === 'removed',
    code: text,
  })
  return {
    control: (line) => (
      <button
        type="button"
        tabIndex={-1}
        className="review-line-button"
        aria-label={label.replace('#', String(placeOf(line).line))}
        onKeyDown={stepThroughLines}
        onClick={() => addComment(conversationId, placeOf(line))}
      />
    ),
    below(line) {
      const place = placeOf(line)
      return comments
        .filter(
          (one) =>
            one.line === place.line && one.isRemoved === place.isRemoved && one.code === place.code,
        )
        .map((one) => <CommentBox key={one.id} conversationId={conversationId} comment={one} />)
    },
  }
}

export function FileDiff({ view, file, diff, onRevert }: Props) {
  const { t } = useTranslation(['review', 'chat', 'undo'])
  const extras = useComments(view.conversationId, file.path)
  const { hunks, modes, opaque } = diff
  const gaps = useMemo(() => gapsOf(diff), [diff])
  const isLazy = hunks.reduce((sum, { lines }) => sum + lines.length, 0) > EAGER_LINES
  const [before, after] = modes?.map((mode) => mode.toString(8).padStart(3, '0')) ?? []
  const last = gaps.at(-1)!
  const context = (at: number) => {
    const grows = { top: at > 0, bottom: at < hunks.length }
    return <Context view={view} file={file} gap={gaps[at]!} grows={grows} extras={extras} />
  }
  return (
    <div
      className="diff"
      style={{ ['--digits' as string]: String(last.end + Math.max(last.shift, 0)).length }}
    >
      {modes && <p className="diff-note">{t('undo:modeChange', { before, after })}</p>}
      {hunks.length === 0 && (opaque || !modes) && (
        <p className="diff-note">{opaque ? t(`chat:diff.${opaque}`) : t('undo:noDiff')}</p>
      )}
      {hunks.map((hunk, at) => {
        const line = Math.max(hunk.newStart, 1)
        const estimate = (hunk.lines.length + 3) * ROW_HEIGHT
        return (
          <div key={at}>
            {context(at)}
            <LazyBlock estimate={estimate} isPinned={!isLazy || at === 0}>
              {() => (
                <div className="review-hunk">
                  <div className="diff-hunk-head">
                    <span className="review-space">{t('chat:diff.from', { line })}</span>
                    <IconButton
                      icon={MessageSquarePlus}
                      label={t('comments.pickLine')}
                      onPress={({ target }) => focusFirstChange(target)}
                    />
                    <Button variant="ghost" onPress={() => onRevert(at)}>
                      <Undo2 size={13} aria-hidden />
                      {t('revertHunk')}
                    </Button>
                  </div>
                  <div className="code-text">
                    <HunkLines
                      hunk={hunk}
                      path={file.path}
                      isLazy={hunk.lines.length > EAGER_LINES}
                      extras={extras}
                    />
                  </div>
                </div>
              )}
            </LazyBlock>
          </div>
        )
      })}
      {hunks.length > 0 && context(hunks.length)}
    </div>
  )
}
