import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ConversationSummary } from '../../../shared/conversation.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { RemoveDialog } from '../review/WorktreeButtons.tsx'
import { useSummary } from './conversation-list.ts'

const MAX_TITLE_LENGTH = 200

interface Props {
  conversation: ConversationSummary
  onClose: () => void
}

export function RenameDialog({ conversation, onClose }: Props) {
  const { t } = useTranslation(['desktop', 'common'])
  const [title, setTitle] = useState(conversation.title)

  function save() {
    if (!title.trim()) return
    request('conversation:rename', { conversationId: conversation.id, title }).then(
      onClose,
      showError,
    )
  }

  const footer = (
    <>
      <Button onPress={onClose}>{t('common:cancel')}</Button>
      <Button variant="primary" isDisabled={!title.trim()} onPress={save}>
        {t('common:save')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('rename.title')} size="small" footer={footer} onClose={onClose}>
      <TextField
        label={t('rename.field')}
        value={title}
        maxLength={MAX_TITLE_LENGTH}
        autoFocus
        onFocus={(event) => event.target.select()}
        onChange={setTitle}
        onSubmit={save}
      />
    </Dialog>
  )
}

export function DeleteDialog({ conversation, onClose }: Props) {
  const { t } = useTranslation(['desktop', 'common', 'review'])
  const { id, title, activity, folder, worktreeOf } = useSummary(conversation.id) ?? conversation
  const [isRemovingWorktree, setRemovingWorktree] = useState(false)
  if (isRemovingWorktree)
    return <RemoveDialog conversationId={id} onClose={() => setRemovingWorktree(false)} />

  function remove() {
    onClose()
    request('conversation:delete', { conversationId: id }).catch(showError)
  }

  const footer = (
    <>
      <Button autoFocus onPress={onClose}>
        {t('common:cancel')}
      </Button>
      <Button variant="danger" onPress={remove}>
        {t('common:delete')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('delete.title')} size="small" footer={footer} onClose={onClose}>
      <div className="delete-explanation">
        <p>{t('delete.explanation', { title: title || t('untitled') })}</p>
        {activity !== 'idle' && <p>{t('delete.atWork')}</p>}
        {worktreeOf && (
          <>
            <p>{t('delete.worktree', { folder })}</p>
            <Button onPress={() => setRemovingWorktree(true)}>{t('review:worktree.remove')}</Button>
          </>
        )}
      </div>
    </Dialog>
  )
}
