import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { useProviders } from '../../state/providers.ts'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { useLacksKeyring } from '../providers/use-lacks-keyring.ts'
import { FoundList } from './FoundList.tsx'

export function FoundProviders({ onImported }: { onImported?: () => void }) {
  const { t } = useTranslation(['found', 'providers'])
  const saved = useProviders((state) => state.providers)
  const { value, reload } = useFetch(saved, () => request('found:providers'))
  const lacksKeyring = useLacksKeyring(Boolean(value?.found.length))
  const [allowsPlainText, setAllowsPlainText] = useState(false)

  return (
    <FoundList
      title={t('providers')}
      findings={value}
      onImport={(id, typed) =>
        void request('found:import-provider', { id, ...typed, allowsPlainText })
          .then(onImported, showError)
          .finally(reload)
      }
    >
      {lacksKeyring && (
        <Checkbox isSelected={allowsPlainText} onChange={setAllowsPlainText}>
          {t('providers:form.plainText')}
        </Checkbox>
      )}
    </FoundList>
  )
}
