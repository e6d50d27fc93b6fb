import { CircleCheck, CircleDashed, CircleX } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { TEST_STEPS, type TestFailure } from '../../../shared/providers.ts'
import { say } from '../../i18n.ts'

const ICONS = { passed: CircleCheck, failed: CircleX, skipped: CircleDashed }

export function TestReport({ failure }: { failure: TestFailure | null }) {
  const { t } = useTranslation('providers')
  const failedAt = failure ? TEST_STEPS.indexOf(failure.step) : Infinity

  return (
    <div className="provider-test">
      <ol>
        {TEST_STEPS.map((step, index) => {
          const result = index < failedAt ? 'passed' : index === failedAt ? 'failed' : 'skipped'
          const Icon = ICONS[result]
          return (
            <li key={step} data-result={result}>
              <Icon size={15} aria-hidden />
              <span className="visually-hidden">{t(`test.${result}`)}: </span>
              {t(`test.${step}`)}
            </li>
          )
        })}
      </ol>
      <p data-result={failure ? 'failed' : 'passed'}>
        {failure ? say(failure.problem) : t('form.works')}
      </p>
    </div>
  )
}
