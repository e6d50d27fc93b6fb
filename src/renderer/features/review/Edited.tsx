import { Undo2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { isUndoable, undoneIn } from '../../../shared/change-ids.ts'
import type { EntryOf } from '../../../shared/log.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { GitChanges } from '../undo/GitChanges.tsx'
import { useUndo } from '../undo/use-undo.tsx'
import { openReview } from './open.ts'

const NAMED_FILES = 5

/** The chat's line for a change that the person made through the app. */
export function Edited(props: { conversationId: string; entry: EntryOf<'edited'> }) {
  const { conversationId } = props
  const { action, changes } = props.entry
  const { t } = useTranslation('review')
  const isUndone = useConversation(conversationId, (all) => undoneIn(all.entries).has(changes.id))
  const { start, isBusy, dialog } = useUndo({ conversationId, changeIds: [changes.id] })
  const names = changes.files.slice(0, NAMED_FILES).map(({ path }) => path)
  const files = [...names, ...(changes.total > names.length ? ['…'] : [])].join(', ')
  return (
    <div className="chat-notice edited-notice" data-level="info">
      <div className="git-notice">
        <p>{t(`edited.${action}`, { files })}</p>
        <GitChanges changes={changes.git} />
      </div>
      {action === 'brought-back' && !isUndone && (
        <Button onPress={() => openReview({ conversationId, changeIds: [changes.id] })}>
          {t('edited.review')}
        </Button>
      )}
      {isUndoable(changes) && !isUndone && (
        <Button variant="ghost" data-busy={isBusy || undefined} onPress={() => start()}>
          <Undo2 size={14} aria-hidden />
          {t('edited.undo')}
        </Button>
      )}
      {dialog}
    </div>
  )
}
