import { Pencil, Undo2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ProposedWrite, WriteChoice } from '../../../shared/approvals.ts'
import { Button } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { DiffView } from '../../ui/DiffView.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { Editor, Verbatim } from './parts.tsx'

interface Props {
  write: ProposedWrite
  choice: WriteChoice | undefined
  /** Part of a changeset, from which the whole file can be left out. */
  isOptional: boolean
  partialText: (callId: string, hunks: number[]) => Promise<string>
  onChange: (choice: WriteChoice) => void
}

export function WriteDetails({ write, choice, isOptional, partialText, onChange }: Props) {
  const { t } = useTranslation(['approval', 'secrets'])
  const { callId, diff, isNew, encoding, content } = write
  const accepted = choice?.hunks ?? diff.hunks.map((_, index) => index)
  const isEditing = choice?.content !== undefined

  const change = (part: Partial<WriteChoice>) => onChange({ ...choice, ...part, callId })

  /** The editor starts from the hunks that are ticked, and discarding the edit goes back to them. */
  function toggleEditing() {
    if (isEditing || !choice?.hunks) return change({ content: isEditing ? undefined : content })
    partialText(callId, choice.hunks).then((text) => change({ content: text }), showError)
  }

  function chooseHunk(index: number, isAccepted: boolean) {
    const hunks = isAccepted ? [...accepted, index] : accepted.filter((other) => other !== index)
    change({ hunks: hunks.toSorted((a, b) => a - b) })
  }

  const hunkControl = (index: number) => (
    <Checkbox isSelected={accepted.includes(index)} onChange={(isOn) => chooseHunk(index, isOn)}>
      {t('applyHunk', { number: index + 1 })}
    </Checkbox>
  )

  return (
    <section className="approval-write" data-left-out={choice?.isLeftOut}>
      <div className="approval-write-title">
        {(isOptional || choice?.isLeftOut !== undefined) && (
          <Checkbox
            aria-label={t('includeFile', { path: diff.path })}
            isSelected={!choice?.isLeftOut}
            onChange={(isIncluded) => change({ isLeftOut: !isIncluded })}
          />
        )}
        <code>
          <VisibleText text={diff.path} />
        </code>
        {isNew && <span className="approval-tag">{t('newFile')}</span>}
        {encoding && (
          <span className="approval-tag">
            {t('secrets:encoding', { name: encoding.toUpperCase() })}
          </span>
        )}
        {content !== undefined && (
          <Button variant="ghost" onPress={toggleEditing}>
            {isEditing ? <Undo2 size={14} aria-hidden /> : <Pencil size={14} aria-hidden />}
            {isEditing ? t('discardEdit') : t('edit')}
          </Button>
        )}
      </div>
      {choice?.content !== undefined ? (
        <Editor
          label={t('contentOf', { path: diff.path })}
          value={choice.content}
          onChange={(text) => change({ content: text })}
        />
      ) : diff.opaque && content !== undefined ? (
        <Verbatim text={content} />
      ) : (
        <DiffView diff={diff} renderHunkControl={diff.hunks.length > 1 ? hunkControl : undefined} />
      )}
    </section>
  )
}
