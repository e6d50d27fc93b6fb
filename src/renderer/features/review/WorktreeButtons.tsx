import { GitMerge, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { showToast } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { Pending } from '../undo/parts.tsx'
import { useWork } from '../undo/use-undo.tsx'
import { refreshReview } from './use-refresh.ts'

const LISTED = 200

export function RemoveDialog({
  conversationId,
  onClose,
}: {
  conversationId: string
  onClose: () => void
}) {
  const { t } = useTranslation(['review', 'common'])
  const { value, problem, reload } = useFetch([], () =>
    request('worktree:leftovers', { conversationId }),
  )
  const { isBusy, run } = useWork()
  const files = value?.files ?? []
  const remove = () =>
    run(async () => {
      const summary = await request('worktree:remove', { conversationId, accepted: files }).catch(
        (error) => {
          reload()
          throw error
        },
      )
      onClose()
      useDesktop.getState().show(summary)
      refreshReview()
    })
  const footer = (
    <>
      <Button onPress={onClose}>{t('common:cancel')}</Button>
      <Button
        variant={files.length > 0 ? 'danger' : 'primary'}
        isDisabled={!value}
        data-busy={isBusy || undefined}
        onPress={remove}
      >
        {t(files.length > 0 ? 'worktree.removeAnyway' : 'common:remove')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('worktree.remove')} onClose={onClose} footer={footer}>
      {value ? (
        <div className="undo-stack">
          <p>
            {files.length > 0
              ? t('worktree.wouldLose', { count: files.length })
              : t('worktree.nothingToLose')}
          </p>
          {files.length > 0 && (
            <ul tabIndex={0} className="worktree-losses">
              {files.slice(0, LISTED).map((path) => (
                <li key={path}>
                  <VisibleText text={path} />
                </li>
              ))}
              {files.length > LISTED && <li>…</li>}
            </ul>
          )}
          {value.commits > 0 && (
            <p>{t('worktree.commitsStay', { count: value.commits, branch: value.branch })}</p>
          )}
          <p className="undo-note">{t('worktree.afterRemoval')}</p>
        </div>
      ) : (
        <Pending problem={problem} />
      )}
    </Dialog>
  )
}

/** The header's two ways out of a worktree. */
export function WorktreeButtons({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('review')
  const [isRemoving, setRemoving] = useState(false)
  const { isBusy, run } = useWork()
  async function bringBack() {
    const { conversation, conflicts } = await request('worktree:bring-back', { conversationId })
    if (conversation) useDesktop.getState().show(conversation)
    else showToast(t(conflicts ? 'worktree.handedOver' : 'worktree.nothingToBring'))
  }
  return (
    <>
      <Button
        className="header-bring-back"
        title={t('worktree.bringBackHint')}
        data-busy={isBusy || undefined}
        onPress={() => run(bringBack)}
      >
        <GitMerge size={14} aria-hidden />
        {t('worktree.bringBack')}
      </Button>
      <IconButton icon={Trash2} label={t('worktree.remove')} onPress={() => setRemoving(true)} />
      {isRemoving && (
        <RemoveDialog conversationId={conversationId} onClose={() => setRemoving(false)} />
      )}
    </>
  )
}
