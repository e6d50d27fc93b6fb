import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { request, subscribe } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { FoundList } from './FoundList.tsx'

export function FoundServers({ folder }: { folder?: string }) {
  const { t } = useTranslation('found')
  const { value, reload } = useFetch([folder], () => request('found:servers', { folder }))
  useEffect(() => subscribe('servers:changed', reload), [reload])
  const take = (id: string) =>
    void request('found:import-server', { id, folder }).catch(showError).finally(reload)
  return <FoundList title={t('servers')} findings={value} onImport={take} />
}
