import { useId, useState } from 'react'
import { useTranslation } from 'react-i18next'

interface Props {
  value: string
  onChange: (value: string) => void
}

export function HeaderField({ value, onChange }: Props) {
  const { t } = useTranslation('providers')
  const [startsOpen] = useState(value !== '')
  const hintId = useId()

  return (
    <details className="provider-headers" open={startsOpen}>
      <summary>{t('form.headers')}</summary>
      <textarea
        className="field-input"
        aria-label={t('form.headers')}
        aria-describedby={hintId}
        rows={2}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        spellCheck={false}
      />
      <span id={hintId} className="field-description">
        {t('form.headersHint')}
      </span>
    </details>
  )
}
