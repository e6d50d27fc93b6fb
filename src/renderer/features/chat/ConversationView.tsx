import { useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { TOUR_PROVIDER_ID } from '../../../shared/tour.ts'
import { say } from '../../i18n.ts'
import { useConversation, useConversationProblem } from '../../state/conversations.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button } from '../../ui/Button.tsx'
import { ApprovalDialog } from '../approval/ApprovalDialog.tsx'
import { Composer } from '../composer/Composer.tsx'
import { AgentQuestion } from '../question/AgentQuestion.tsx'
import { CalmProvider } from './calm.tsx'
import { ChatContext } from './chat-context.ts'
import { Checklist } from './Checklist.tsx'
import { useLayout } from './Rows.tsx'
import { SubAgentDialog } from './SubAgentDialog.tsx'
import { Transcript } from './Transcript.tsx'
import './cards.css'
import './chat.css'

function TourBanner() {
  const { t } = useTranslation('chat')
  return (
    <div className="chat-banner">
      <p>{t('tour.banner')}</p>
      <Button onPress={() => useDesktop.getState().leaveTour()}>{t('tour.leave')}</Button>
    </div>
  )
}

function Conversation({ conversationId }: { conversationId: string }) {
  const [childId, openChild] = useState<string>()
  const chat = useMemo(
    () => ({ conversationId, ownerId: conversationId, openChild }),
    [conversationId],
  )
  const layout = useLayout(conversationId)
  const approval = useConversation(conversationId, ({ status }) => status.approvals[0])
  const isTour = useConversation(
    conversationId,
    ({ status }) => status.model?.providerId === TOUR_PROVIDER_ID,
  )
  // A sub-agent's transcript would hide a new prompt.
  const [asked, setAsked] = useState(approval?.id)
  if (approval && approval.id !== asked) {
    setAsked(approval.id)
    openChild(undefined)
  }

  return (
    <ChatContext value={chat}>
      <div className="conversation">
        {isTour && <TourBanner />}
        <CalmProvider>
          <Transcript layout={layout} />
        </CalmProvider>
        <AgentQuestion conversationId={conversationId} />
        {approval && (
          <ApprovalDialog key={approval.id} conversationId={conversationId} approval={approval} />
        )}
        <Composer conversationId={conversationId}>
          {layout.checklist && <Checklist call={layout.checklist} />}
        </Composer>
        {childId && <SubAgentDialog childId={childId} onClose={() => openChild(undefined)} />}
      </div>
    </ChatContext>
  )
}

export function ConversationView({ conversationId }: { conversationId: string }) {
  const isLoaded = useConversation(conversationId, () => true)
  const problem = useConversationProblem(conversationId)
  if (problem) {
    return (
      <p role="alert" className="pane-failure">
        {say(problem)}
      </p>
    )
  }
  return isLoaded && <Conversation key={conversationId} conversationId={conversationId} />
}
