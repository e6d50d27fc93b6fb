import { RotateCw } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { dollars } from '../../../shared/text.ts'
import { request } from '../../bridge.ts'
import { IconButton } from '../../ui/Button.tsx'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { UndoTurnButton } from '../undo/UndoButton.tsx'
import { useChat, useIsUndone } from './chat-context.ts'
import { Receipt } from './Receipt.tsx'
import type { TurnEnd } from './rows.ts'

export const retry = (conversationId: string): void =>
  void request('turn:retry', { conversationId }).catch(showError)

export function TurnFooter({
  turn: { changeIds, text, facts },
  canRetry,
  isLatest = false,
}: {
  turn: TurnEnd
  canRetry?: boolean
  isLatest?: boolean
}) {
  const { t } = useTranslation(['chat', 'receipt'])
  const { conversationId, isOwn } = useChat()
  const isUndone = useIsUndone(changeIds)
  if (!isOwn) return null
  return (
    <>
      <Receipt facts={facts} changeIds={changeIds} isUndone={isUndone} isLatest={isLatest} />
      <div className="chat-actions">
        {text.trim() && <CopyButton text={text} label={t('copyReply')} />}
        {canRetry && (
          <IconButton icon={RotateCw} label={t('retry')} onPress={() => retry(conversationId)} />
        )}
        {changeIds.length > 0 && !isUndone && (
          <UndoTurnButton conversationId={conversationId} changeIds={changeIds} />
        )}
        {facts.cost !== null && facts.cost > 0 && (
          <span className="chat-cost">{t('receipt:cost', { amount: dollars(facts.cost) })}</span>
        )}
      </div>
    </>
  )
}
