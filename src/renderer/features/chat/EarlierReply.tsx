import { History } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { EntryOf } from '../../../shared/log.ts'
import { canRestore, textIn } from '../../../shared/replies.ts'
import { request } from '../../bridge.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button } from '../../ui/Button.tsx'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { Markdown } from '../../ui/Markdown.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useChat } from './chat-context.ts'
import { Fold } from './Fold.tsx'

/** A reply that Retry took back. */
export function EarlierReply({ entry: { seq, blocks } }: { entry: EntryOf<'replaced'> }) {
  const { t } = useTranslation(['thread', 'chat'])
  const { conversationId } = useChat()
  const isRestorable = useConversation(
    conversationId,
    ({ entries, status }) => status.activity === 'idle' && canRestore(entries, seq),
  )
  const text = textIn(blocks)
  const restore = () => void request('turn:restore-reply', { conversationId, seq }).catch(showError)
  return (
    <Fold icon={History} title={t('earlierReply')}>
      {() => (
        <>
          <Markdown text={text} />
          <div className="chat-actions">
            <CopyButton text={text} label={t('chat:copyReply')} />
            {isRestorable && <Button onPress={restore}>{t('useReply')}</Button>}
          </div>
        </>
      )}
    </Fold>
  )
}
