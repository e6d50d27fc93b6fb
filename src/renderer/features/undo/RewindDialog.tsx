import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { PersonMessage } from '../../../shared/log.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { useFetch } from '../../use-fetch.ts'
import { Pending, UncoveredNote } from './parts.tsx'
import { PlanList } from './PlanList.tsx'
import { applyUndo, defaultSelection, type UndoTarget } from './selection.ts'
import { useWork } from './use-undo.tsx'

interface RewindDialogProps extends UndoTarget {
  seq: number
  onRewound: (message: PersonMessage) => void
  onClose: () => void
}

export function RewindDialog(props: RewindDialogProps) {
  const { conversationId, changeIds, seq, onRewound, onClose } = props
  const { t } = useTranslation(['undo', 'common', 'git'])
  const { isBusy, run } = useWork()
  const target = { conversationId, changeIds }
  const { value: plan, problem } = useFetch([], () => request('undo:plan', target))
  const [isWithFiles, setIsWithFiles] = useState(true)
  const [choice, setChoice] = useState<ReadonlySet<string>>()
  const selected = choice ?? (plan ? defaultSelection(plan) : new Set<string>())
  const hasChanges = plan && (plan.files.length > 0 || plan.git !== undefined)
  const undoes = plan && isWithFiles && selected.size > 0

  const rewind = () =>
    run(async () => {
      if (undoes) await applyUndo(target, plan, selected)
      onRewound(await request('conversation:rewind', { conversationId, seq }))
      onClose()
    })

  const footer = (
    <>
      <Button onPress={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        isDisabled={!plan && !problem}
        data-busy={isBusy || undefined}
        onPress={rewind}
      >
        {t(undoes ? 'rewind.confirmWithFiles' : 'rewind.confirm')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('rewind.title')} onClose={onClose} footer={footer}>
      <div className="undo-stack">
        <p>{t('rewind.explanation')}</p>
        <p className="undo-note">{t('git:rewind.shell')}</p>
        {!plan && <Pending problem={problem} />}
        {plan && !hasChanges && (
          <>
            <p className="undo-note">{t('rewind.noFiles')}</p>
            <UncoveredNote uncovered={plan.uncovered} />
          </>
        )}
        {hasChanges && (
          <>
            <Checkbox isSelected={isWithFiles} onChange={setIsWithFiles}>
              {t(plan.git ? 'git:rewind.withGit' : 'rewind.withFiles')}
            </Checkbox>
            {isWithFiles && (
              <PlanList target={target} plan={plan} selected={selected} onSelect={setChoice} />
            )}
          </>
        )}
      </div>
    </Dialog>
  )
}
