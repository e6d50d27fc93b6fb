import { Clock, SquareTerminal, X } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { restoreMessage } from '../../state/composer.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { WebLink } from '../../ui/Links.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { ProcessLog } from './ProcessLog.tsx'

/** What goes on beside the turn: background processes, and messages that wait for the next step. */
export function Pending({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('chat')
  const status = useConversation(conversationId, (snapshot) => snapshot.status)
  const [watchedId, watch] = useState<string>()
  const watched = status?.processes.find(({ id }) => id === watchedId)
  // The log would hide a prompt.
  if (watched && status?.approvals.length) watch(undefined)
  return (
    <>
      {watched && (
        <ProcessLog
          conversationId={conversationId}
          process={watched}
          onClose={() => watch(undefined)}
        />
      )}
      {status?.processes
        .filter(({ isRunning }) => isRunning)
        .map(({ id: processId, command, urls }) => (
          <div key={processId} className="composer-pending">
            <SquareTerminal size={14} aria-hidden />
            <code className="truncate">
              <VisibleText text={command} />
            </code>
            {urls.map((url) => (
              <WebLink key={url} url={url}>
                {url}
              </WebLink>
            ))}
            <Button variant="ghost" onPress={() => watch(processId)}>
              {t('processLog.open')}
            </Button>
            <Button
              variant="ghost"
              onPress={() =>
                void request('process:stop', { conversationId, processId }).catch(showError)
              }
            >
              {t('endProcess')}
            </Button>
          </div>
        ))}
      {status?.queued.map((message) => (
        <div key={message.id} className="composer-pending">
          <Clock size={14} role="img" aria-label={t('queued')} />
          <span className="truncate">
            {message.text || (message.files?.[0]?.name ?? t('image'))}
          </span>
          <IconButton
            icon={X}
            label={t('withdraw')}
            onPress={() =>
              void request('turn:withdraw', { conversationId, messageId: message.id })
                .then(() => restoreMessage(conversationId, message))
                .catch(showError)
            }
          />
        </div>
      ))}
    </>
  )
}
