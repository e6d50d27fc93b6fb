import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useSandbox } from '../../state/sandbox.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useChat } from './chat-context.ts'

/** In plan mode, the turn's last reply is the plan. */
export function Plan({ text }: { text: string }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const sandbox = useSandbox()
  const [edited, setEdited] = useState<string>()
  const plan = (edited ?? text).trim()
  const accept = (mode: 'ask' | 'auto') => () =>
    void request('plan:accept', { conversationId, plan, mode }).catch(showError)

  return (
    <div className="chat-plan">
      {edited !== undefined && (
        <textarea
          className="field-input"
          aria-label={t('plan.label')}
          value={edited}
          onChange={(event) => setEdited(event.target.value)}
          autoFocus
        />
      )}
      <p>{t('plan.question')}</p>
      <div className="chat-plan-answers">
        {edited === undefined && <Button onPress={() => setEdited(text)}>{t('plan.edit')}</Button>}
        {sandbox?.isAvailable && (
          <Button isDisabled={!plan} onPress={accept('auto')}>
            {t('plan.acceptAuto')}
          </Button>
        )}
        <Button variant="primary" isDisabled={!plan} onPress={accept('ask')}>
          {t('plan.accept')}
        </Button>
      </div>
    </div>
  )
}
