import { FileCheck, ShieldCheck, Undo2 } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { say } from '../../i18n.ts'
import { useProviders } from '../../state/providers.ts'
import { FoundProviders } from '../found/FoundProviders.tsx'
import { FoundServers } from '../found/FoundServers.tsx'
import { Seal } from '../frame/Seal.tsx'
import { ProviderForm } from './ProviderForm.tsx'
import { TourButton } from './TourButton.tsx'

const PROMISES = [
  ['asks', ShieldCheck],
  ['shows', FileCheck],
  ['undoes', Undo2],
] as const

export function Welcome({ onDone }: { onDone: () => void }) {
  const { t } = useTranslation('providers')
  // A provider is here already when its key was kept for an earlier run only.
  const saved = useProviders(({ providers }) =>
    providers.find(({ keyState }) => keyState === 'missing'),
  )
  const problem = useProviders((state) => state.problem)

  return (
    <main className="welcome">
      <div className="welcome-story">
        <Seal size={56} />
        <h1>{t('welcome.title')}</h1>
        <p className="welcome-tagline">{t('welcome.tagline')}</p>
        <ul>
          {PROMISES.map(([name, Icon]) => (
            <li key={name}>
              <Icon size={18} aria-hidden />
              {t(`welcome.${name}`)}
            </li>
          ))}
        </ul>
        <h2>{t('welcome.noKey')}</h2>
        <p>{t('tourHint')}</p>
        <TourButton />
      </div>
      <div className="welcome-card">
        {/* Servers come first, since importing a provider leaves this screen. */}
        <FoundServers />
        <h2>{t('welcome.connect')}</h2>
        {problem && (
          <p className="provider-outcome" data-state="failed">
            {say(problem)}
          </p>
        )}
        <FoundProviders onImported={onDone} />
        {saved && <p className="provider-outcome">{t('keyState.missing')}</p>}
        <ProviderForm saved={saved} saveLabel={t('welcome.finish')} onSaved={onDone} />
      </div>
    </main>
  )
}
