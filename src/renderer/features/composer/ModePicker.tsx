import { ChevronDown, ClipboardList, Hand, Pin, ShieldOff, Zap } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { useConversation } from '../../state/conversations.ts'
import { useSandbox } from '../../state/sandbox.ts'
import { Button } from '../../ui/Button.tsx'
import { Menu } from '../../ui/Menu.tsx'
import { showProblem } from '../../ui/Toasts.tsx'
import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'
import { EndCommandsDialog } from './EndCommandsDialog.tsx'
import { makeDefaultMode, setMode, useModes } from './modes.ts'

const ICONS = { ask: Hand, plan: ClipboardList, auto: Zap }

export function ModePicker({ conversationId }: { conversationId: string }) {
  const { t } = useTranslation(['chat', 'project'])
  const mode = useConversation(conversationId, ({ status }) => status.mode) ?? 'ask'
  const sandbox = useSandbox()
  const offered = sandbox?.isAvailable
    ? (['ask', 'plan', 'auto'] as const)
    : (['ask', 'plan'] as const)
  const Icon = ICONS[mode]
  const name = t(`mode.name.${mode}`)

  const folder = useConversation(conversationId, ({ summary }) => summary.folder) ?? ''
  const changes = useModes(({ defaultsChanged }) => defaultsChanged)
  const project = useFetch([folder, changes], () => request('project:status', { folder }))
  const usual = project.value?.defaultMode ?? mode
  const choices = offered.map((id) => {
    const meaning = t(`mode.meaning.${id}`)
    return {
      id,
      label: id === project.value?.defaultMode ? t('project:isDefault', { meaning }) : meaning,
      icon: ICONS[id],
      onAction: () => void setMode(conversationId, id),
    }
  })
  const makeDefault = {
    id: 'default',
    label: t('project:makeDefault', { name }),
    icon: Pin,
    onAction: () => void makeDefaultMode(conversationId, mode),
  }

  return (
    <>
      <EndCommandsDialog />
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
        items={mode === usual ? choices : [...choices, makeDefault]}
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
