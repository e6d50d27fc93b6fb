import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useSandbox } from '../../state/sandbox.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { useChat } from './chat-context.ts'

/** In plan mode, the turn's last reply is the plan. */
export function Plan({ text }: { text: string }) {
  const { t } = useTranslation('chat')
  const { conversationId } = useChat()
  const sandbox = useSandbox()
  const [typed, setTyped] = useState<string>()
  const about = { conversationId, proposed: text }
  const saved = useFetch([conversationId, text], () => request('plan:revision', about))
  const edited = typed ?? saved.value ?? undefined
  // Until it is known whether the person has edited it, there is nothing to accept.
  const plan = saved.isCurrent || saved.problem ? (edited ?? text).trim() : ''

  function setEdited(next: string) {
    setTyped(next)
    request('plan:revise', { ...about, text: next }).catch(showError)
  }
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
          autoFocus={typed !== undefined}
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
