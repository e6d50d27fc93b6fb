import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ModelFacts } from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { TextField } from '../../ui/TextField.tsx'
import { showError } from '../../ui/Toasts.tsx'

const FIGURES = ['contextWindow', 'input', 'output', 'cacheRead', 'cacheWrite'] as const
type Figures = Record<(typeof FIGURES)[number], string>

function figuresOf({ contextWindow, price }: ModelFacts): Figures {
  const shown = (value?: number): string => value?.toString() ?? ''
  return {
    contextWindow: shown(contextWindow),
    input: shown(price?.input),
    output: shown(price?.output),
    cacheRead: shown(price?.cacheRead),
    cacheWrite: shown(price?.cacheWrite),
  }
}

/** Takes digits as a Chinese input method types them, and grouped as the table shows them. */
function numberIn(text: string): number | undefined {
  const plain = text.normalize('NFKC').trim()
  const isGrouped = /^[1-9]\d{0,2}(,\d{3})+$/.test(plain)
  return plain ? Number(isGrouped ? plain.replaceAll(',', '') : plain) : undefined
}

/** Undefined if the figures make no sense. An empty one is unknown. */
function factsFrom(model: ModelFacts, figures: Figures): ModelFacts | undefined {
  const numbers = FIGURES.map((name) => numberIn(figures[name]))
  const [contextWindow, input, output, cacheRead, cacheWrite] = numbers
  const isSound =
    numbers.every((number) => number === undefined || (Number.isFinite(number) && number >= 0)) &&
    (contextWindow === undefined || (Number.isSafeInteger(contextWindow) && contextWindow > 0)) &&
    (input === undefined) === (output === undefined)
  if (!isSound) return undefined
  const price =
    input !== undefined && output !== undefined
      ? { input, output, cacheRead, cacheWrite }
      : undefined
  return { ...model, contextWindow, price }
}

export function ModelEditor({
  providerId,
  original,
  onClose,
}: {
  providerId: string
  original: ModelFacts
  onClose: () => void
}) {
  const { t } = useTranslation(['providers', 'common'])
  const [model, setModel] = useState(original)
  const [figures, setFigures] = useState(() => figuresOf(original))
  const facts = factsFrom(model, figures)
  const isComplete = facts !== undefined && model.id.trim() !== ''
  const save = () =>
    isComplete &&
    void request('providers:save-model', { providerId, model: facts }).then(onClose, showError)

  return (
    <div className="provider-form">
      <TextField
        label={t('form.model')}
        value={model.id}
        isDisabled={original.id !== ''}
        autoFocus={original.id === ''}
        onSubmit={save}
        onChange={(id) => setModel({ ...model, id })}
      />
      <div className="provider-row">
        {FIGURES.map((name) => (
          <TextField
            key={name}
            label={t(`settings.${name}`)}
            autoFocus={name === 'contextWindow' && original.id !== ''}
            onSubmit={save}
            inputMode="decimal"
            placeholder={t('settings.unknown')}
            value={figures[name]}
            onChange={(value) => setFigures({ ...figures, [name]: value })}
          />
        ))}
      </div>
      <Checkbox
        isSelected={model.takesImages ?? true}
        onChange={(takesImages) => setModel({ ...model, takesImages })}
      >
        {t('settings.takesImages')}
      </Checkbox>
      <p role="status" className="provider-outcome" data-state="failed">
        {!facts && t('settings.badFigures')}
      </p>
      <div className="provider-actions">
        <Button onPress={onClose}>{t('common:cancel')}</Button>
        <Button variant="primary" isDisabled={!isComplete} onPress={save}>
          {t('common:save')}
        </Button>
      </div>
    </div>
  )
}
