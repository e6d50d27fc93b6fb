import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import type { BackgroundProcess } from '../../../shared/conversation.ts'
import { request } from '../../bridge.ts'
import { Dialog } from '../../ui/Dialog.tsx'
import { useFetch } from '../../use-fetch.ts'
import { Output } from '../chat/CallCard.tsx'

const REFRESH_MS = 300

interface Props {
  conversationId: string
  process: BackgroundProcess
  onClose: () => void
}

/** The end of a background process's output, as it comes. */
export function ProcessLog({ conversationId, process, onClose }: Props) {
  const { t } = useTranslation('chat')
  const { id: processId, command, isRunning } = process
  const { value, reload } = useFetch([conversationId, processId, isRunning], () =>
    request('process:log', { conversationId, processId }),
  )
  useEffect(() => {
    const timer = isRunning ? setInterval(reload, REFRESH_MS) : undefined
    return () => clearInterval(timer)
  }, [isRunning, reload])
  return (
    <Dialog title={command} className="process-log" onClose={onClose}>
      <Output text={value === '' ? t('processLog.empty') : (value ?? '')} showsEnd />
      {!isRunning && <p role="status">{t('processLog.ended')}</p>}
    </Dialog>
  )
}
