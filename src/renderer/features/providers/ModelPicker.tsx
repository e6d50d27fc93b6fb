import { Check, ChevronDown, createLucideIcon, Settings } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ModelChoice } from '../../../shared/models.ts'
import { TOUR_PROVIDER_ID } from '../../../shared/tour.ts'
import { request } from '../../bridge.ts'
import { useDesktop } from '../../state/desktop.ts'
import { useProviders } from '../../state/providers.ts'
import { Button } from '../../ui/Button.tsx'
import { Menu } from '../../ui/Menu.tsx'
import { showError } from '../../ui/Toasts.tsx'

/** Keeps the other labels in line with the ticked one. */
const Blank = createLucideIcon('blank', [])

const trigger = (label: string, value: string) => (
  <Button variant="ghost" className="picker" aria-label={`${label}: ${value}`}>
    <span className="truncate">{value}</span>
    <ChevronDown size={13} aria-hidden />
  </Button>
)

export function ModelPicker({
  conversationId,
  choice,
}: {
  conversationId: string
  choice: ModelChoice | null
}) {
  const { t } = useTranslation('providers')
  const providers = useProviders((state) => state.providers)
  const choose = (model: ModelChoice) =>
    void request('conversation:configure', { conversationId, model }).catch(showError)
  const current = providers
    .find(({ id }) => id === choice?.providerId)
    ?.models.find(({ id }) => id === choice?.model)
  const name =
    choice?.providerId === TOUR_PROVIDER_ID ? t('scripted') : (choice?.model ?? t('picker.none'))

  const models = providers.flatMap((provider) =>
    provider.models.map((model) => ({
      id: `${provider.id} ${model.id}`,
      label: providers.length > 1 ? `${model.id} · ${provider.name}` : model.id,
      icon: model === current ? Check : Blank,
      onAction: () =>
        choose({
          providerId: provider.id,
          model: model.id,
          effort: model.efforts?.find((effort) => effort === choice?.effort),
        }),
    })),
  )
  const manage = {
    id: 'manage',
    label: t('picker.manage'),
    icon: Settings,
    onAction: () => useDesktop.getState().openSettings('providers'),
  }

  return (
    <>
      <Menu trigger={trigger(t('picker.model'), name)} items={[...models, manage]} />
      {choice && current && current.efforts?.length !== 0 && (
        <Menu
          trigger={trigger(t('picker.effort'), t(`effort.${choice.effort ?? 'usual'}`))}
          items={[undefined, ...(current.efforts ?? (['low', 'medium', 'high'] as const))].map(
            (effort) => ({
              id: effort ?? 'usual',
              label: t(`effort.${effort ?? 'usual'}`),
              icon: effort === choice.effort ? Check : Blank,
              onAction: () => choose({ ...choice, effort }),
            }),
          )}
        />
      )}
    </>
  )
}
