import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { request, subscribe } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { AddServer } from './AddServer.tsx'
import { FoundSetup } from './FoundSetup.tsx'
import { describedRow, Group } from './Group.tsx'
import { ServerRow } from './ServerRow.tsx'
import './extensions.css'

function useExtensions(folder: string | null) {
  const { value: view, reload } = useFetch(
    folder ? [folder] : null,
    async () => ({
      ...(await request('extensions:view', { folder: folder ?? '' })),
      setup: await request('setup:view', { folder: folder ?? '' }),
    }),
    { onError: showError },
  )
  useEffect(() => subscribe('servers:changed', reload), [reload])
  useEffect(() => {
    // The files are edited in another program.
    window.addEventListener('focus', reload)
    return () => window.removeEventListener('focus', reload)
  }, [reload])
  return { view, reload }
}

export function ExtensionsSettings() {
  const { t } = useTranslation('extensions')
  const folder = useDesktop((state) => state.folder)
  const { view, reload } = useExtensions(folder)
  if (!folder) return <p className="extensions-muted">{t('needsFolder')}</p>
  if (!view) return null

  return (
    <div className="extensions">
      {[...new Set([...view.problems, ...view.setup.problems].map(say))].map((words) => (
        <p key={words} className="extensions-problem">
          {words}
        </p>
      ))}
      <Group
        title={t('servers')}
        empty={t('noServers')}
        rows={view.servers.map((server) => (
          <ServerRow key={`${server.origin} ${server.name}`} folder={folder} server={server} />
        ))}
      />
      <AddServer folder={folder} />
      <Group title={t('tools')} empty={t('noTools')} rows={view.tools.map(describedRow)} />
      <FoundSetup folder={folder} view={view.setup} onChange={reload} />
      <Button
        onPress={() => void request('desktop:reveal', { place: 'extensions' }).catch(showError)}
      >
        {t('reveal')}
      </Button>
    </div>
  )
}
