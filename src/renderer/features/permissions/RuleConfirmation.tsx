import { useEffect, useId, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { RuleTrial } from '../../../shared/api/permissions.ts'
import type { RuleDraft, RuleMatch } from '../../../shared/rules.ts'
import { Button } from '../../ui/Button.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'
import { matchOf, type Pattern, PatternField } from './PatternField.tsx'
import './permissions.css'

const TYPING_PAUSE_MS = 150
const SCOPES = ['folder', 'conversation'] as const

const patternsOf = (matches: RuleMatch[]): Pattern[] => matches.map((match) => ({ match }))

interface Props {
  conversationId: string
  suggestions: RuleMatch[]
  narrower?: RuleMatch[]
  onSave: (rules: RuleDraft[]) => void
  onCancel: () => void
}

/** The step after "Always": what the rule will cover, and what it would have let through. */
export function RuleConfirmation(props: Props) {
  const { conversationId, suggestions, narrower, onSave, onCancel } = props
  const { t } = useTranslation(['permissions', 'common'])
  const id = useId()
  const section = useRef<HTMLElement>(null)
  const [patterns, setPatterns] = useState(patternsOf(suggestions))
  const [isNarrow, setIsNarrow] = useState(false)
  const [scope, setScope] = useState<RuleDraft['scope']>('folder')
  const matches = patterns.map(matchOf).filter((match) => match !== null)
  const isValid = matches.length === patterns.length
  const delayMs = patterns.some(({ typed }) => typed !== undefined) ? TYPING_PAUSE_MS : 0
  const trial = useFetch(
    isValid ? [conversationId, matches] : null,
    () => request('rules:try', { conversationId, matches }),
    { delayMs, onError: showError },
  )

  function switchBreadth() {
    setPatterns(patternsOf(narrower && !isNarrow ? narrower : suggestions))
    setIsNarrow(!isNarrow)
  }

  useEffect(() => {
    section.current?.scrollIntoView({ block: 'nearest' })
  }, [trial.value])

  return (
    <section ref={section} className="rule-confirmation" aria-labelledby={id}>
      <header>
        <h3 id={id}>{t('rule.title')}</h3>
        <div role="radiogroup" aria-label={t('scope.label')} className="rule-scope">
          {SCOPES.map((value) => (
            <label key={value} className="checkbox">
              <input
                type="radio"
                name={id}
                checked={scope === value}
                onChange={() => setScope(value)}
              />
              {t(`scope.${value}`)}
            </label>
          ))}
        </div>
      </header>
      {patterns.map((pattern, at) => (
        <PatternField
          key={at}
          pattern={pattern}
          isLabelHidden
          onChange={(changed) => setPatterns(patterns.with(at, changed))}
        />
      ))}
      {isValid && <PastCalls trial={trial.isCurrent ? trial.value : undefined} />}
      <footer>
        <span className="permissions-note">{t('rule.saveHint')}</span>
        {narrower && (
          <Button variant="ghost" onPress={switchBreadth}>
            {t(isNarrow ? 'rule.broader' : 'rule.narrower')}
          </Button>
        )}
        <Button variant="ghost" onPress={onCancel}>
          {t('common:cancel')}
        </Button>
        <Button
          variant="primary"
          isDisabled={!isValid || !trial.isCurrent}
          onPress={() => onSave(matches.map((match) => ({ decision: 'allow', scope, match })))}
        >
          {t('common:save')}
        </Button>
      </footer>
    </section>
  )
}

function PastCalls({ trial }: { trial: RuleTrial | undefined }) {
  const { t } = useTranslation('permissions')
  const summary = trial?.total ? t('rule.allowed', { count: trial.total }) : t('rule.noneAllowed')
  return (
    <div className="rule-trial">
      <p aria-live="polite" className="permissions-note">
        {trial ? summary : t('rule.checking')}{' '}
        {trial && trial.denied > 0 && <strong>{t('rule.denied', { number: trial.denied })}</strong>}
      </p>
      {trial && trial.calls.length > 0 && (
        <ul tabIndex={0} aria-label={t('rule.pastCalls')}>
          {trial.calls.map(({ subject, count, wasDenied }, at) => (
            <li key={at}>
              <code>
                <VisibleText text={subject} />
              </code>
              {count > 1 && <span className="permissions-note">×{count}</span>}
              {wasDenied && (
                <span className="permissions-tag" data-tone="danger">
                  {t('rule.wasDenied')}
                </span>
              )}
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}
