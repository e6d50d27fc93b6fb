import { Pencil, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ProviderView } from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { useProviders } from '../../state/providers.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { ModelTable } from './ModelTable.tsx'
import { ProviderForm } from './ProviderForm.tsx'

function ProviderCard({ provider }: { provider: ProviderView }) {
  const { t } = useTranslation(['providers', 'common'])
  const [isEditing, setIsEditing] = useState(false)
  const { id: providerId, name, baseUrl, keyState } = provider
  const close = () => setIsEditing(false)

  return (
    <section className="provider-card">
      <div className="provider-title">
        <strong>{name}</strong>
        <span className="truncate">{baseUrl}</span>
        <span data-key={keyState}>{t(`keyState.${keyState}`)}</span>
        {keyState !== 'environment' && (
          <>
            <IconButton
              icon={Pencil}
              label={t('settings.edit', { name })}
              onPress={() => setIsEditing(true)}
            />
            <IconButton
              icon={Trash2}
              label={t('settings.remove', { name })}
              onPress={() => void request('providers:remove', { providerId }).catch(showError)}
            />
          </>
        )}
      </div>
      {isEditing ? (
        <ProviderForm
          saved={provider}
          saveLabel={t('common:save')}
          onSaved={close}
          onCancel={close}
        />
      ) : (
        <ModelTable provider={provider} />
      )}
    </section>
  )
}

export function ProviderSettings() {
  const { t } = useTranslation(['providers', 'common'])
  const { providers, problem } = useProviders()
  const [isAdding, setIsAdding] = useState(providers.length === 0)
  const close = () => setIsAdding(false)

  return (
    <div>
      {problem && (
        <p className="provider-outcome" data-state="failed">
          {say(problem)}
        </p>
      )}
      {providers.map((provider) => (
        <ProviderCard key={provider.id} provider={provider} />
      ))}
      {isAdding ? (
        <section className="provider-card">
          <ProviderForm saveLabel={t('common:save')} onSaved={close} onCancel={close} />
        </section>
      ) : (
        <Button onPress={() => setIsAdding(true)}>{t('settings.add')}</Button>
      )}
    </div>
  )
}
