import { LogOut, RotateCw, Trash2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { ServerView } from '../../../shared/extensions.ts'
import { request } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { IconButton } from '../../ui/Button.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { SignIn } from './SignIn.tsx'

export function ServerRow({ folder, server }: { folder: string; server: ServerView }) {
  const { t } = useTranslation('extensions')
  const { name, origin, state, target, problem, tools, log } = server
  const act = (action: 'servers:restart' | 'servers:remove' | 'servers:sign-out') => () =>
    void request(action, { folder, name }).catch(showError)

  return (
    <li>
      <div className="extensions-server">
        <strong className="truncate">{name}</strong>
        <span className="extensions-muted">{t(`origin.${origin}`)}</span>
        <span className="extensions-state" data-state={state}>
          {t(`state.${state}`)}
        </span>
        {server.isSignedIn && (
          <IconButton
            icon={LogOut}
            label={t('signOut', { name })}
            onPress={act('servers:sign-out')}
          />
        )}
        {state !== 'disabled' && (
          <IconButton
            icon={RotateCw}
            label={t('restart', { name })}
            onPress={act('servers:restart')}
          />
        )}
        {origin === 'personal' && (
          <IconButton icon={Trash2} label={t('remove', { name })} onPress={act('servers:remove')} />
        )}
      </div>
      <code>{target}</code>
      {problem && <p className="extensions-problem">{say(problem)}</p>}
      {(state === 'signedOut' || state === 'signingIn') && (
        <SignIn folder={folder} server={server} />
      )}
      {tools.length > 0 && (
        <details>
          <summary>{t('toolCount', { count: tools.length })}</summary>
          <pre>{tools.join('\n')}</pre>
        </details>
      )}
      {log && (
        <details>
          <summary>{t('log')}</summary>
          <pre>{log}</pre>
        </details>
      )}
    </li>
  )
}
