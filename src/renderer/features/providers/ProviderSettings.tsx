import { Pencil, Trash2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ProviderView } from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { useProviders } from '../../state/providers.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { FoundProviders } from '../found/FoundProviders.tsx'
import { ModelTable } from './ModelTable.tsx'
import { ProviderForm } from './ProviderForm.tsx'
import { TourButton } from './TourButton.tsx'
import { useInlineForm } from './use-inline-form.ts'

function ProviderCard({ provider, onRemoved }: { provider: ProviderView; onRemoved: () => void }) {
  const { t } = useTranslation(['providers', 'common'])
  const { shown, open, close, holder } = useInlineForm<'editor' | 'removal'>()
  const { id: providerId, name, baseUrl, keyState } = provider
  const remove = () => void request('providers:remove', { providerId }).then(onRemoved, showError)

  return (
    <div className="provider-card" {...holder}>
      <div className="provider-title">
        <strong>{name}</strong>
        <span className="truncate">{baseUrl}</span>
        <span data-key={keyState}>{t(`keyState.${keyState}`)}</span>
        {keyState !== 'environment' && (
          <>
            <IconButton
              icon={Pencil}
              label={t('settings.edit', { name })}
              onPress={() => open('editor')}
            />
            <IconButton
              icon={Trash2}
              label={t('settings.remove', { name })}
              onPress={() => open('removal')}
            />
          </>
        )}
      </div>
      {shown === 'removal' && (
        <div className="provider-actions">
          <p className="provider-note">{t('settings.confirmRemove', { name })}</p>
          <Button autoFocus onPress={close}>
            {t('common:cancel')}
          </Button>
          <Button variant="danger" onPress={remove}>
            {t('settings.removeNow')}
          </Button>
        </div>
      )}
      {shown === 'editor' ? (
        <ProviderForm
          saved={provider}
          saveLabel={t('common:save')}
          onSaved={close}
          onCancel={close}
        />
      ) : (
        <ModelTable provider={provider} />
      )}
    </div>
  )
}

export function ProviderSettings() {
  const { t } = useTranslation(['providers', 'common'])
  const { providers, problem } = useProviders()
  const { shown: isAdding, open, close, holder } = useInlineForm(providers.length === 0)

  return (
    <div className="provider-list" {...holder}>
      {problem && (
        <p className="provider-outcome" data-state="failed">
          {say(problem)}
        </p>
      )}
      {providers.map((provider) => (
        <ProviderCard key={provider.id} provider={provider} onRemoved={close} />
      ))}
      <FoundProviders />
      {isAdding ? (
        <section className="provider-card">
          <ProviderForm saveLabel={t('common:save')} onSaved={close} onCancel={close} />
        </section>
      ) : (
        <div className="provider-actions provider-footer">
          <Button onPress={() => open(true)}>{t('settings.add')}</Button>
          <TourButton />
        </div>
      )}
    </div>
  )
}
