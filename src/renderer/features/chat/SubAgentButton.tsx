import { use } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '../../ui/Button.tsx'
import { ChatContext } from './chat-context.ts'

export function SubAgentButton({ childId }: { childId: string }) {
  const { t } = useTranslation('chat')
  const { openChild } = use(ChatContext)
  return (
    <Button variant="ghost" onPress={() => openChild?.(childId)}>
      {t('subAgent.open')}
    </Button>
  )
}
