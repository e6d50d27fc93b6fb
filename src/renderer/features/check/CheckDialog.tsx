import { Circle, CircleCheck, CircleDashed, CircleMinus, CircleX } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { CHECK_PARTS, countFailed, type PartResult } from '../../../shared/machine-check.ts'
import { request, subscribe } from '../../bridge.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { useFetch } from '../../use-fetch.ts'
import './check.css'

const ICONS = {
  passed: CircleCheck,
  failed: CircleX,
  absent: CircleMinus,
  running: CircleDashed,
  waiting: Circle,
}

function Parts({ results }: { results: PartResult[] }) {
  const { t } = useTranslation('check')
  return (
    <ul className="check-parts">
      {CHECK_PARTS.map((part, at) => {
        const state = results[at]?.outcome ?? (at === results.length ? 'running' : 'waiting')
        const Icon = ICONS[state]
        return (
          <li key={part} data-state={state}>
            <Icon size={16} aria-hidden />
            <span>{t(`parts.${part}`)}</span>
            <span className="check-outcome">{t(`outcomes.${state}`)}</span>
            {results[at]?.words.map((words) => (
              <p key={words.key}>{say(words)}</p>
            ))}
          </li>
        )
      })}
    </ul>
  )
}

/** One run of the check, which starts when this is shown. */
function Run({ onAgain }: { onAgain: () => void }) {
  const { t } = useTranslation('check')
  const [soFar, setSoFar] = useState<PartResult[]>([])
  useEffect(() => subscribe('machine:progress', setSoFar), [])
  const { value, problem } = useFetch([], () => request('machine:check'))
  const count = countFailed(value?.results ?? [])
  const verdict = count > 0 ? t('failed', { count }) : t('passed')
  return (
    <>
      {!problem && <Parts results={value?.results ?? soFar} />}
      <div className="check-row">
        <strong role="status">{problem ? say(problem) : value && verdict}</strong>
        <Button isDisabled={!value && !problem} onPress={onAgain}>
          {t('again')}
        </Button>
      </div>
      {value && (
        <section aria-label={t('report')}>
          <div className="check-row">
            <p className="check-note">{t('aboutReport')}</p>
            <CopyButton text={value.report} label={t('copyReport')} />
          </div>
          <pre className="check-report" lang="en">
            {value.report}
          </pre>
        </section>
      )}
    </>
  )
}

export function CheckDialog({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation(['check', 'desktop'])
  const [run, setRun] = useState(0)
  return (
    <Dialog title={t('desktop:commands.check-machine')} onClose={onClose}>
      <p className="check-note">{t('intro')}</p>
      <Run key={run} onAgain={() => setRun(run + 1)} />
    </Dialog>
  )
}
