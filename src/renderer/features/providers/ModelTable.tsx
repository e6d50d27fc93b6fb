import { Pencil, RotateCcw } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ModelFacts, ProviderView } from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { ModelEditor } from './ModelEditor.tsx'
import { useInlineForm } from './use-inline-form.ts'

export function ModelTable({ provider: { id: providerId, models } }: { provider: ProviderView }) {
  const { t, i18n } = useTranslation(['providers', 'common'])
  const { shown: edited, open, close, holder } = useInlineForm<ModelFacts>()
  const figure = (value?: number) =>
    value?.toLocaleString(i18n.language, { maximumFractionDigits: 6 }) ?? t('settings.unknown')
  const reset = (model: string) =>
    void request('providers:reset-model', { providerId, model }).then(close, showError)

  return (
    <details>
      <summary>{t('settings.models')}</summary>
      <div {...holder}>
        <table className="model-table">
          <thead>
            <tr>
              <th>{t('form.model')}</th>
              <th>{t('settings.contextWindow')}</th>
              <th>{t('settings.input')}</th>
              <th>{t('settings.output')}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {models.map(({ isOwn, ...model }) => (
              <tr key={model.id}>
                <td>{model.id}</td>
                <td>{figure(model.contextWindow)}</td>
                <td>{figure(model.price?.input)}</td>
                <td>{figure(model.price?.output)}</td>
                <td>
                  <IconButton
                    icon={Pencil}
                    label={t('settings.edit', { name: model.id })}
                    onPress={() => open(model)}
                  />
                  {isOwn && (
                    <IconButton
                      icon={RotateCcw}
                      label={t('settings.reset', { name: model.id })}
                      onPress={() => reset(model.id)}
                    />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="provider-note">{t('settings.priceUnit')}</p>
      {edited ? (
        <ModelEditor key={edited.id} providerId={providerId} original={edited} onClose={close} />
      ) : (
        <Button onPress={() => open({ id: '' })}>{t('settings.addModel')}</Button>
      )}
    </details>
  )
}
