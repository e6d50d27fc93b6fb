import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { say } from '../../i18n.ts'
import { useConversation, useConversationProblem } from '../../state/conversations.ts'
import { Dialog } from '../../ui/Dialog.tsx'
import { ChatContext, useChat } from './chat-context.ts'
import { LiveReply } from './Reply.tsx'
import { Rows, useLayout } from './Rows.tsx'

export function SubAgentDialog({ childId, onClose }: { childId: string; onClose: () => void }) {
  const { t } = useTranslation('chat')
  const { ownerId } = useChat()
  const chat = useMemo(() => ({ conversationId: childId, ownerId }), [childId, ownerId])
  const title = useConversation(childId, ({ summary }) => summary.title) ?? ''
  const problem = useConversationProblem(childId)
  const { rows } = useLayout(childId)
  return (
    <Dialog title={t('subAgent.title', { title })} size="large" onClose={onClose}>
      {problem && <p>{say(problem)}</p>}
      <ChatContext value={chat}>
        <Rows rows={rows} />
        <LiveReply />
      </ChatContext>
    </Dialog>
  )
}
