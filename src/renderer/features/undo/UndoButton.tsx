import { Redo2, Undo2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import type { UndoTarget } from './selection.ts'
import { useUndo } from './use-undo.tsx'

function TakeBack({ target, verb }: { target: UndoTarget; verb: 'undo' | 'redo' }) {
  const { t } = useTranslation('undo')
  const { start, isBusy, dialog } = useUndo(target, verb)
  const Icon = verb === 'undo' ? Undo2 : Redo2
  return (
    <>
      <Button variant="ghost" data-busy={isBusy || undefined} onPress={() => start()}>
        <Icon size={14} aria-hidden />
        {t(verb === 'undo' ? 'undoTurn' : 'redo')}
      </Button>
      {dialog}
    </>
  )
}

export const UndoTurnButton = ({ conversationId, changeIds }: UndoTarget) => (
  <TakeBack target={{ conversationId, changeIds }} verb="undo" />
)

/** Undoes an undo. */
export const RedoButton = (props: { conversationId: string; changeId: string }) => (
  <TakeBack
    target={{ conversationId: props.conversationId, changeIds: [props.changeId] }}
    verb="redo"
  />
)
