import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'
import { useFetch } from '../../use-fetch.ts'

/** Null for an empty field, and undefined for what is no amount. */
function amountIn(typed: string): number | null | undefined {
  const text = typed
    .normalize('NFKC')
    .replace('。', '.')
    .trim()
    .replace(/^\$\s*/, '')
  if (text === '') return null
  return /^\d*\.?\d*$/.test(text) && Number(text) > 0 ? Number(text) : undefined
}

export function SpendingSettings() {
  const { t } = useTranslation('thread')
  const saved = useFetch([], () => request('spending:limit'), { onError: showError })
  const [typed, setTyped] = useState<string>()
  const text = typed ?? String(saved.value ?? '')
  const isInvalid = amountIn(text) === undefined

  function change(next: string) {
    setTyped(next)
    const perTurn = amountIn(next)
    if (perTurn !== undefined) request('spending:set-limit', { perTurn }).catch(showError)
  }
  return (
    <div className="preferences">
      <TextField
        label={t('spending.label')}
        description={t(isInvalid ? 'spending.invalid' : 'spending.help')}
        aria-invalid={isInvalid}
        inputMode="decimal"
        value={text}
        onChange={change}
      />
    </div>
  )
}
