import { useState } from 'react'
import { type Phrase, phraseOf } from '../../../shared/phrase.ts'
import { presetById, suggestedModels } from '../../../shared/presets.ts'
import type { Connection, ModelFacts, ProviderView } from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'

export interface Fields extends Connection {
  model: string
  allowsPlainText: boolean
}

export function fieldsFor(presetId: string, baseUrl?: string): Fields {
  const preset = presetById(presetId)
  const address = preset.addresses.find((one) => one.baseUrl === baseUrl) ?? preset.addresses[0]
  const model = suggestedModels(preset, address?.baseUrl ?? '')[0] ?? ''
  return {
    presetId,
    baseUrl: address?.baseUrl ?? '',
    dialect: address?.dialect ?? 'chat',
    model,
    key: '',
    allowsPlainText: false,
  }
}

function fieldsOf({ id, presetId, dialect, baseUrl, models, keyState }: ProviderView): Fields {
  const model = (models.find(({ isOwn }) => isOwn) ?? models[0])?.id ?? ''
  return { id, presetId, dialect, baseUrl, model, key: '', allowsPlainText: keyState === 'plain' }
}

type Outcome = { state: 'idle' | 'busy' | 'works' } | { state: 'failed'; problem: Phrase }

/** The state of the form that adds a provider or changes a saved one. */
export function useProviderForm(saved: ProviderView | undefined) {
  const [fields, setFields] = useState(() => (saved ? fieldsOf(saved) : fieldsFor('anthropic')))
  const [listed, setListed] = useState<ModelFacts[]>([])
  const [outcome, setOutcome] = useState<Outcome>({ state: 'idle' })
  const { model: modelId, allowsPlainText, ...connection } = fields
  const model = listed.find(({ id }) => id === modelId) ?? { id: modelId }

  async function attempt(work: () => Promise<unknown>, success: 'idle' | 'works' = 'idle') {
    setOutcome({ state: 'busy' })
    await work().then(
      () => setOutcome({ state: success }),
      (error) => setOutcome({ state: 'failed', problem: phraseOf(error) }),
    )
  }

  return {
    fields,
    outcome,
    models:
      listed.length > 0
        ? listed.map(({ id }) => id)
        : suggestedModels(presetById(fields.presetId), fields.baseUrl),
    change: (part: Partial<Fields>) => {
      if ('baseUrl' in part) setListed([])
      setFields({ ...fields, ...part })
      setOutcome({ state: 'idle' })
    },
    listModels: () =>
      void attempt(async () => {
        const found = await request('providers:models', connection)
        setListed(found)
        setFields((now) => ({ ...now, model: now.model || (found[0]?.id ?? '') }))
      }),
    test: () => void attempt(() => request('providers:test', { connection, model }), 'works'),
    save: (name: string, onSaved: () => void) =>
      void attempt(() =>
        request('providers:save', { ...connection, name, model, allowsPlainText }).then(onSaved),
      ),
  }
}
