import { ArrowUp, Paperclip, Square } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useCommand } from '../../state/commands.ts'
import { draftOf, isBlank, sendDraft, useDraft } from '../../state/composer.ts'
import { useConversation } from '../../state/conversations.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { ModelPicker } from '../providers/ModelPicker.tsx'
import { attach } from './attachments.ts'
import { Attachments } from './Attachments.tsx'
import { MessageField } from './MessageField.tsx'
import { Meters } from './Meters.tsx'
import { MissingFolder } from './MissingFolder.tsx'
import { ModePicker } from './ModePicker.tsx'
import { Pending } from './Pending.tsx'
import { SLASH_COMMANDS, slashCommandIn } from './slash-commands.ts'
import './composer.css'

const PLACEHOLDERS = {
  idle: 'placeholder',
  working: 'whileWorking',
  compacting: 'whileWorking',
  waiting: 'whileWaiting',
} as const

/** A file that is dropped anywhere in the window joins the draft. */
function useDroppedFiles(conversationId: string): void {
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      if (event.type === 'drop') void attach(conversationId, event.dataTransfer.files)
    }
    const listening = new AbortController()
    for (const type of ['dragover', 'drop'] as const)
      window.addEventListener(type, onDrag, listening)
    return () => listening.abort()
  }, [conversationId])
}

function CurrentModel({ conversationId }: { conversationId: string }) {
  const choice = useConversation(conversationId, ({ status }) => status.model)
  return <ModelPicker conversationId={conversationId} choice={choice ?? null} />
}

export function Composer({
  conversationId,
  children,
}: {
  conversationId: string
  children: ReactNode
}) {
  const { t } = useTranslation('chat')
  const picker = useRef<HTMLInputElement>(null)
  const draft = useDraft(conversationId)
  const [isSending, setIsSending] = useState(false)
  const activity = useConversation(conversationId, ({ status }) => status.activity) ?? 'idle'
  const isWorking = activity !== 'idle' || isSending
  const stop = () => void request('turn:stop', { conversationId }).catch(showError)
  useCommand('stop', stop)
  useCommand(
    'compact',
    () => void request('conversation:compact', { conversationId }).catch(showError),
  )
  useDroppedFiles(conversationId)

  function send() {
    const latest = draftOf(conversationId)
    const command = slashCommandIn(latest.text)
    if (command) {
      SLASH_COMMANDS[command.name](conversationId, command.text).catch(showError)
    } else if (!isBlank(latest)) {
      setIsSending(true)
      sendDraft(conversationId)
        .catch(showError)
        .finally(() => setIsSending(false))
    }
  }

  return (
    <div className="composer">
      <MissingFolder conversationId={conversationId} />
      <div className="composer-above">
        {children}
        <Pending conversationId={conversationId} />
      </div>
      <div className="composer-box">
        <Attachments conversationId={conversationId} draft={draft} />
        <MessageField
          conversationId={conversationId}
          text={draft.text}
          placeholder={t(`composer.${PLACEHOLDERS[activity]}`)}
          onSend={send}
        />
        <div className="composer-bar">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) =>
              void attach(conversationId, target.files ?? []).then(() => (target.value = ''))
            }
          />
          <IconButton
            icon={Paperclip}
            label={t('composer.attach')}
            onPress={() => picker.current?.click()}
          />
          <ModePicker conversationId={conversationId} />
          <CurrentModel conversationId={conversationId} />
          <span className="composer-gap" />
          {isWorking && (
            <Button preventFocusOnPress onPress={stop}>
              <Square size={11} fill="currentColor" aria-hidden />
              {t('composer.stop')}
            </Button>
          )}
          <IconButton
            variant="primary"
            icon={ArrowUp}
            label={t('composer.send')}
            isDisabled={isBlank(draft)}
            preventFocusOnPress
            onPress={send}
          />
        </div>
      </div>
      <Meters conversationId={conversationId} />
    </div>
  )
}
