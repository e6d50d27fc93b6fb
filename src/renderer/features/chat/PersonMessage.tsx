import { FileText, GitBranch, Pencil } from 'lucide-react'
import { Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { changeIdsIn } from '../../../shared/change-ids.ts'
import type { EntryOf, StoredImage } from '../../../shared/log.ts'
import { request } from '../../bridge.ts'
import { restoreMessage } from '../../state/composer.ts'
import { peekConversation } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { IconButton } from '../../ui/Button.tsx'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { lazyComponent } from '../../ui/lazy.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { useChat, useIsIdle } from './chat-context.ts'

const RewindDialog = lazyComponent(
  async () => (await import('../undo/RewindDialog.tsx')).RewindDialog,
)

export function SavedImage({ image: { hash, mediaType } }: { image: StoredImage }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  // A missing image leaves its description.
  const { value: image } = useFetch([conversationId, hash, mediaType], () =>
    request('conversation:image', { conversationId, hash, mediaType }),
  )
  return (
    <img
      className="chat-image"
      src={image && `data:${mediaType};base64,${image.base64}`}
      alt={t('image')}
    />
  )
}

function Actions({ entry: { seq, text } }: { entry: EntryOf<'user'> }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const isIdle = useIsIdle()
  const [changeIds, setChangeIds] = useState<string[]>()

  function startRewind() {
    const entries = peekConversation(conversationId)?.entries ?? []
    setChangeIds(changeIdsIn(entries.filter((entry) => entry.seq > seq)))
  }
  const fork = () =>
    void request('conversation:fork', { conversationId, seq }).then(
      useDesktop.getState().show,
      showError,
    )

  return (
    <div className="chat-actions chat-on-hover">
      <CopyButton text={text} />
      <IconButton icon={Pencil} label={t('rewind')} isDisabled={!isIdle} onPress={startRewind} />
      <IconButton icon={GitBranch} label={t('fork')} onPress={fork} />
      {changeIds && (
        <Suspense>
          <RewindDialog
            conversationId={conversationId}
            seq={seq}
            changeIds={changeIds}
            onRewound={(message) => void restoreMessage(conversationId, message).catch(showError)}
            onClose={() => setChangeIds(undefined)}
          />
        </Suspense>
      )}
    </div>
  )
}

export function PersonMessage({ entry }: { entry: EntryOf<'user'> }) {
  const { isOwn } = useChat()
  return (
    <div className="chat-person">
      {isOwn && <Actions entry={entry} />}
      <div className="chat-bubble">
        {entry.images?.map((image, index) => (
          <SavedImage key={index} image={image} />
        ))}
        {entry.files?.map(({ name }, index) => (
          <span key={index} className="chip">
            <FileText size={13} aria-hidden />
            {name}
          </span>
        ))}
        <p>{entry.text}</p>
      </div>
    </div>
  )
}
