import { useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Retry } from '../../../shared/models.ts'
import { say } from '../../i18n.ts'
import { useConversation } from '../../state/conversations.ts'
import { isBuiltIn } from './calls.ts'
import { useChat } from './chat-context.ts'

function useNow(): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [])
  return now
}

/** A sign of life that costs one frame a second, where an animation would cost sixty. */
function Elapsed() {
  const { t } = useTranslation('chat')
  const [since] = useState(Date.now)
  const seconds = Math.round((useNow() - since) / 1000)
  return seconds > 0 && <span>{t('elapsed', { seconds })}</span>
}

function Countdown({ retry: { attempt, maxAttempts, resumesAt, cause } }: { retry: Retry }) {
  const { t } = useTranslation('chat')
  const seconds = Math.max(0, Math.ceil((resumesAt - useNow()) / 1000))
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
      <Elapsed />
    </p>
  )
}
