import { useTranslation } from 'react-i18next'
import type { StorageUse } from '../../../shared/files.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { formatBytes } from '../../../shared/bytes.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'

export function StorageSettings() {
  const { t } = useTranslation(['desktop', 'common'])
  const { value: use } = useFetch([], () => request('storage:use'), { onError: showError })
  if (!use) return <p role="status">{t('common:loading')}</p>

  const total = Object.values(use.bytes).reduce((sum, bytes) => sum + bytes)
  return (
    <div className="preferences">
      <dl className="storage">
        {Object.entries(use.bytes).map(([kind, bytes]) => (
          <div key={kind}>
            <dt>{t(`storage.kinds.${kind as keyof StorageUse['bytes']}`)}</dt>
            <dd>{formatBytes(bytes)}</dd>
          </div>
        ))}
        <div>
          <dt>{t('storage.total')}</dt>
          <dd>{formatBytes(total)}</dd>
        </div>
      </dl>
      <p>{t('storage.note', { folder: use.dataDir })}</p>
      <Button onPress={() => void request('desktop:reveal', { place: 'data' }).catch(showError)}>
        {t('storage.reveal')}
      </Button>
    </div>
  )
}
