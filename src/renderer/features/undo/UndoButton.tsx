import { Redo2, Undo2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import type { UndoTarget } from './selection.ts'
import { useUndo } from './use-undo.tsx'

function TakeBack(props: { target: UndoTarget; label: 'undoTurn' | 'undoAgain' | 'redo' }) {
  const { target, label } = props
  const verb = label === 'redo' ? 'redo' : 'undo'
  const { t } = useTranslation('undo')
  const { start, isBusy, dialog } = useUndo(target, verb)
  const Icon = verb === 'undo' ? Undo2 : Redo2
  return (
    <>
      <Button variant="ghost" data-busy={isBusy || undefined} onPress={() => start()}>
        <Icon size={14} aria-hidden />
        {t(label)}
      </Button>
      {dialog}
    </>
  )
}

export const UndoTurnButton = ({ conversationId, changeIds }: UndoTarget) => (
  <TakeBack target={{ conversationId, changeIds }} label="undoTurn" />
)

/** Takes back an undo or a redo. */
export const ReverseButton = (props: {
  conversationId: string
  changeId: string
  isRedo: boolean
}) => (
  <TakeBack
    target={{ conversationId: props.conversationId, changeIds: [props.changeId] }}
    label={props.isRedo ? 'undoAgain' : 'redo'}
  />
)
