import { useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Retry } from '../../../shared/models.ts'
import { say } from '../../i18n.ts'
import { useConversation } from '../../state/conversations.ts'
import { isBuiltIn } from './calls.ts'
import { useChat } from './chat-context.ts'

function Countdown({ retry: { attempt, maxAttempts, resumesAt, cause } }: { retry: Retry }) {
  const { t } = useTranslation('chat')
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500)
    return () => clearInterval(timer)
  }, [])
  const seconds = Math.max(0, Math.ceil((resumesAt - now) / 1000))
  return (
    <p className="chat-notice" data-level="warning">
      {say(cause)} {t('retrying', { seconds, attempt, maxAttempts })}
    </p>
  )
}

export function Working({ tool }: { tool: string | undefined }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const activity = useConversation(conversationId, ({ status }) => status.activity)
  const retry = useConversation(conversationId, ({ status }) => status.retry)
  if (retry) return <Countdown key={retry.resumesAt} retry={retry} />
  if (activity !== 'working' && activity !== 'compacting') return null
  return (
    <p className="chat-aside chat-working">
      {tool
        ? t('preparing', { tool: isBuiltIn(tool) ? t(`call.tool.${tool}`) : tool })
        : t(`activity.${activity}`)}
    </p>
  )
}
