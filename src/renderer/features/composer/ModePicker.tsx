import { ChevronDown, ClipboardList, Hand, ShieldOff, Zap } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { useConversation } from '../../state/conversations.ts'
import { useSandbox } from '../../state/sandbox.ts'
import { Button } from '../../ui/Button.tsx'
import { Menu } from '../../ui/Menu.tsx'
import { showProblem } from '../../ui/Toasts.tsx'
import { setMode } from './slash-commands.ts'

const ICONS = { ask: Hand, plan: ClipboardList, auto: Zap }

export function ModePicker({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation('chat')
  const mode = useConversation(conversationId, ({ status }) => status.mode) ?? 'ask'
  const sandbox = useSandbox()
  const offered = sandbox?.isAvailable
    ? (['ask', 'plan', 'auto'] as const)
    : (['ask', 'plan'] as const)
  const Icon = ICONS[mode]
  const name = t(`mode.name.${mode}`)

  return (
    <>
      <Menu
        trigger={
          <Button
            variant="ghost"
            className="composer-mode"
            data-mode={mode}
            aria-label={t('mode.label', { name })}
          >
            <Icon size={14} aria-hidden />
            {name}
            <ChevronDown size={13} aria-hidden />
          </Button>
        }
        items={offered.map((id) => ({
          id,
          label: t(`mode.meaning.${id}`),
          icon: ICONS[id],
          onAction: () => setMode(conversationId, id),
        }))}
      />
      {sandbox?.isAvailable === false && (
        <Button
          variant="ghost"
          className="composer-warning"
          onPress={() => showProblem(sandbox.advice)}
        >
          <ShieldOff size={14} aria-hidden />
          {t('noSandbox')}
        </Button>
      )}
    </>
  )
}
