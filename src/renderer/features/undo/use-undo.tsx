import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { isLoss, isSafe, type UndoPlan } from '../../../shared/changes.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { showError, showToast } from '../../ui/Toasts.tsx'
import { PlanList } from './PlanList.tsx'
import {
  applyUndo,
  confirmationOf,
  defaultSelection,
  type UndoTarget,
  withItsGroup,
} from './selection.ts'

/**
 * Runs one piece of work at a time, and shows its failure. Buttons show `isBusy` through CSS, since
 * `isPending` would add a second `log` to the page for its announcements.
 */
export function useWork() {
  const [isBusy, setIsBusy] = useState(false)
  const run = (work: () => Promise<void>) => {
    if (isBusy) return
    setIsBusy(true)
    void work()
      .catch(showError)
      .finally(() => setIsBusy(false))
  }
  return { isBusy, run }
}

interface Question {
  plan: UndoPlan
  isWhole: boolean
  selected: ReadonlySet<string>
}

/** Undoes at once when nothing is in doubt. Otherwise `dialog`, to be rendered, asks first. */
export function useUndo(target: UndoTarget, verb: 'undo' | 'redo' = 'undo') {
  const { t } = useTranslation(['undo', 'common'])
  const { isBusy, run } = useWork()
  const [question, setQuestion] = useState<Question>()

  /** With a path, of that file alone. The person then knows that it is meant. */
  const start = (path?: string) =>
    run(async () => {
      const whole = await request('undo:plan', target)
      const files = whole.files
        .filter((file) => [file.path, file.renamedFrom].includes(path))
        .flatMap((file) => withItsGroup(whole.files, file))
      const plan: UndoPlan = path === undefined ? whole : { files, uncovered: [] }
      if (plan.files.length + plan.uncovered.length === 0 && !plan.git)
        return showToast(t('nothingLeft'))
      const isWhole = plan.files.length === whole.files.length && plan.git === whole.git
      const isCertain = path !== undefined || plan.files.every((f) => f.during === 'file-tool')
      const selected = defaultSelection(plan)
      if (
        isCertain &&
        !plan.git &&
        plan.files.every(isSafe) &&
        plan.files.length > 0 &&
        !plan.uncovered.some(isLoss)
      ) {
        await applyUndo(target, plan, selected, isWhole)
      } else setQuestion({ plan, isWhole, selected })
    })

  const close = () => setQuestion(undefined)
  const confirm = ({ plan, selected, isWhole }: Question) =>
    run(() => applyUndo(target, plan, selected, isWhole).finally(close))

  const dialog = question && (
    <Dialog
      title={t(verb === 'undo' ? 'plan.title' : 'plan.redoTitle')}
      onClose={close}
      footer={
        <>
          <Button onPress={close}>{t('common:cancel')}</Button>
          <Button
            variant="primary"
            isDisabled={question.selected.size === 0}
            data-busy={isBusy || undefined}
            onPress={() => confirm(question)}
          >
            {confirmationOf(verb, question.plan, question.selected)}
          </Button>
        </>
      }
    >
      <PlanList
        target={target}
        plan={question.plan}
        selected={question.selected}
        onSelect={(selected) => setQuestion({ ...question, selected })}
      />
    </Dialog>
  )
  return { start, isBusy, dialog }
}
