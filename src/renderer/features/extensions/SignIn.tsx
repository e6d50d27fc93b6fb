import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ServerView } from '../../../shared/extensions.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useLacksKeyring } from '../providers/use-lacks-keyring.ts'
import './servers.css'

export function SignIn({ folder, server: { name } }: { folder: string; server: ServerView }) {
  const { t } = useTranslation('extensions')
  const [allowsPlainText, setAllowsPlainText] = useState(false)
  const lacksKeyring = useLacksKeyring(true)
  const signIn = () =>
    void request('servers:sign-in', { folder, name, allowsPlainText })
      .then((url) => request('desktop:open-link', { url }))
      .catch(showError)

  return (
    <div className="server-sign-in">
      {lacksKeyring && (
        <Checkbox isSelected={allowsPlainText} onChange={setAllowsPlainText}>
          {t('keepSignIn')}
        </Checkbox>
      )}
      <Button variant="primary" onPress={signIn}>
        {t('signIn', { name })}
      </Button>
    </div>
  )
}
