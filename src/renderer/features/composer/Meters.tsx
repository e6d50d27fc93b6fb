import { useTranslation } from 'react-i18next'
import { dollars } from '../../../shared/text.ts'
import { useConversation } from '../../state/conversations.ts'

/** Tokens used, how full the context is, and the cost. */
export function Meters({ conversationId }: { conversationId: string }) {
  const { t, i18n } = useTranslation('chat')
  const status = useConversation(conversationId, (snapshot) => snapshot.status)
  if (!status?.context.tokens) return <span className="composer-meters" />

  const { input, cacheRead, cacheWrite, output, cost } = status.usage
  const { tokens, window } = status.context
  const format = new Intl.NumberFormat(i18n.language, { notation: 'compact' })
  const total = format.format(input + cacheRead + cacheWrite + output)
  return (
    <span className="composer-meters truncate">
      <span title={t('meters.breakdown', { input: input + cacheWrite, cached: cacheRead, output })}>
        {t('meters.tokens', { total })}
      </span>
      <span title={window ? t('meters.contextOf', { tokens, window }) : undefined}>
        {t('meters.context', {
          share: window ? `${Math.ceil((100 * tokens) / window)}%` : format.format(tokens),
        })}
      </span>
      <span>{cost === null ? t('meters.costUnknown') : `$${dollars(cost)}`}</span>
    </span>
  )
}
