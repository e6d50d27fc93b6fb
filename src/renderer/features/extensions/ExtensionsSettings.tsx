import { type ReactNode, useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import type { Described, ExtensionsView } from '../../../shared/extensions.ts'
import { request, subscribe } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { useDesktop } from '../../state/desktop.ts'
import { Button } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { AddServer } from './AddServer.tsx'
import { ServerRow } from './ServerRow.tsx'
import './extensions.css'

function useExtensions(folder: string | null): ExtensionsView | undefined {
  const { value: view, reload } = useFetch(
    folder ? [folder] : null,
    () => request('extensions:view', { folder: folder ?? '' }),
    { onError: showError },
  )
  useEffect(() => subscribe('servers:changed', reload), [reload])
  useEffect(() => {
    // The files are edited in another program.
    window.addEventListener('focus', reload)
    return () => window.removeEventListener('focus', reload)
  }, [reload])
  return view
}

function Group({ title, empty, rows }: { title: string; empty: string; rows: ReactNode[] }) {
  return (
    <>
      <h3>{title}</h3>
      {rows.length > 0 ? <ul>{rows}</ul> : <p className="extensions-muted">{empty}</p>}
    </>
  )
}

const describedRow = ({ name, description, path }: Described) => (
  <li key={path}>
    <strong>{name}</strong>
    <p>{description}</p>
    <code>{path}</code>
  </li>
)

export function ExtensionsSettings() {
  const { t } = useTranslation('extensions')
  const folder = useDesktop((state) => state.folder)
  const view = useExtensions(folder)
  if (!folder) return <p className="extensions-muted">{t('needsFolder')}</p>
  if (!view) return null

  return (
    <div className="extensions">
      {view.problems.map(say).map((words) => (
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
      <Group title={t('skills')} empty={t('noSkills')} rows={view.skills.map(describedRow)} />
      <Group
        title={t('instructions')}
        empty={t('noInstructions')}
        rows={view.instructions.map((path) => (
          <li key={path}>
            <code>{path}</code>
          </li>
        ))}
      />
      <Button
        onPress={() => void request('desktop:reveal', { place: 'extensions' }).catch(showError)}
      >
        {t('reveal')}
      </Button>
    </div>
  )
}
