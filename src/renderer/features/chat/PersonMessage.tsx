import { ChevronRight, FileText, GitBranch, Pencil } from 'lucide-react'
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
import type { Found } from './find.ts'
import { useOpening } from './Fold.tsx'

const FOLDED_FROM = { lines: 16, characters: 1600 }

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

function Actions({ entry }: { entry: EntryOf<'user'> }) {
  const { seq, text } = entry
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const isIdle = useIsIdle()
  const [changeIds, setChangeIds] = useState<string[]>()

  function startRewind() {
    const entries = peekConversation(conversationId)?.entries ?? []
    setChangeIds(changeIdsIn(entries.filter((entry) => entry.seq > seq)))
  }
  async function fork() {
    const forked = await request('conversation:fork', { conversationId, seq })
    await restoreMessage(forked.id, entry)
    useDesktop.getState().show(forked)
  }

  return (
    <div className="chat-actions chat-on-hover">
      <CopyButton text={text} />
      <IconButton icon={Pencil} label={t('rewind')} isDisabled={!isIdle} onPress={startRewind} />
      <IconButton icon={GitBranch} label={t('fork')} onPress={() => void fork().catch(showError)} />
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

function Words({ text, found }: { text: string; found: Found | undefined }) {
  const { t } = useTranslation('chat')
  const [isOpen, setIsOpen] = useOpening(found)
  const isLong = text.length > FOLDED_FROM.characters || text.split('\n').length > FOLDED_FROM.lines
  return (
    <>
      <p data-folded={(isLong && !isOpen) || undefined}>{text}</p>
      {isLong && (
        <button
          type="button"
          className="fold-title"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
        >
          {t('wholeMessage')}
          <ChevronRight size={13} className="chevron" aria-hidden />
        </button>
      )}
    </>
  )
}

export function PersonMessage({ entry, found }: { entry: EntryOf<'user'>; found?: Found }) {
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
        <Words text={entry.text} found={found} />
      </div>
    </div>
  )
}
