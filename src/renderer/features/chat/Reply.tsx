import { Brain } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { EntryOf } from '../../../shared/log.ts'
import { textIn } from '../../../shared/replies.ts'
import { useConversation } from '../../state/conversations.ts'
import { Markdown } from '../../ui/Markdown.tsx'
import { useChat } from './chat-context.ts'
import { Fold } from './Fold.tsx'
import { Working } from './Working.tsx'

function Words({ thinking, text }: { thinking: string; text: string }) {
  const { t } = useTranslation('chat')
  return (
    <>
      {thinking.trim() && (
        <Fold icon={Brain} title={t('thinking')}>
          {() => <Markdown text={thinking} />}
        </Fold>
      )}
      {text.trim() && <Markdown text={text} />}
    </>
  )
}

export function Reply({ entry }: { entry: EntryOf<'assistant'> }) {
  const { t } = useTranslation('chat')
  const thoughts = entry.blocks.flatMap((block) => (block.type === 'thinking' ? block.text : []))
  return (
    <>
      <Words thinking={thoughts.join('\n\n')} text={textIn(entry.blocks)} />
      {entry.isPartial && <p className="chat-aside">{t('incomplete')}</p>}
    </>
  )
}

/** The reply that is streaming in, and what the agent is doing meanwhile. */
export function LiveReply() {
  const reply = useConversation(useChat().conversationId, (snapshot) => snapshot.reply)
  return (
    <div className="chat-row" data-type="assistant" aria-live="off">
      {reply && <Words thinking={reply.thinking} text={reply.text} />}
      <Working tool={reply?.calls.at(-1)} />
    </div>
  )
}
