import { useRef, useState } from 'react'
import { type Phrase, phraseOf } from '../../../shared/phrase.ts'
import { presetById, suggestedModels } from '../../../shared/presets.ts'
import type {
  Connection,
  ModelFacts,
  ProviderView,
  TestFailure,
} from '../../../shared/providers.ts'
import { request } from '../../bridge.ts'
import { headersIn, savedHeaderLines } from './header-lines.ts'

export interface Fields extends Omit<Connection, 'headers'> {
  headerLines: string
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
    dialect: (address ?? preset.ownAddress)?.dialect ?? 'chat',
    model,
    key: '',
    headerLines: '',
    allowsPlainText: false,
  }
}

function fieldsOf(saved: ProviderView): Fields {
  const { id, presetId, dialect, baseUrl, models, keyState, headerNames } = saved
  const model = (models.find(({ isOwn }) => isOwn) ?? models[0])?.id ?? ''
  return {
    id,
    presetId,
    dialect,
    baseUrl,
    model,
    key: '',
    headerLines: savedHeaderLines(headerNames),
    allowsPlainText: keyState === 'plain',
  }
}

type Outcome =
  | { state: 'idle' | 'busy' | 'listed' }
  | { state: 'tested'; failure: TestFailure | null }
  | { state: 'failed'; problem: Phrase }

/** The state of the form that adds a provider or changes a saved one. */
export function useProviderForm(saved: ProviderView | undefined) {
  const [fields, setFields] = useState(() => (saved ? fieldsOf(saved) : fieldsFor('anthropic')))
  const [listed, setListed] = useState<ModelFacts[]>([])
  const [outcome, setOutcome] = useState<Outcome>({ state: 'idle' })
  const { model: modelId, allowsPlainText, headerLines, ...rest } = fields
  const connection = { ...rest, headers: headersIn(headerLines) }
  const model = listed.find(({ id }) => id === modelId) ?? { id: modelId }

  /** An answer that comes after the fields have changed says nothing about them. */
  const edits = useRef(0)
  const isSaving = useRef(false)

  function attempt<Value>(work: Promise<Value>, use: (value: Value) => Outcome) {
    const asked = edits.current
    setOutcome({ state: 'busy' })
    work.then(
      (value) => asked === edits.current && setOutcome(use(value)),
      (error) =>
        asked === edits.current && setOutcome({ state: 'failed', problem: phraseOf(error) }),
    )
  }

  return {
    fields,
    outcome,
    listedCount: listed.length,
    models:
      listed.length > 0
        ? listed.map(({ id }) => id)
        : suggestedModels(presetById(fields.presetId), fields.baseUrl),
    change: (part: Partial<Fields>) => {
      edits.current++
      if ('baseUrl' in part) setListed([])
      setFields({ ...fields, ...part })
      setOutcome({ state: 'idle' })
    },
    listModels: () =>
      attempt(request('providers:models', connection), (found) => {
        setListed(found)
        setFields({ ...fields, model: modelId || (found[0]?.id ?? '') })
        return { state: 'listed' }
      }),
    test: () =>
      attempt(request('providers:test', { connection, model }), (failure) => ({
        state: 'tested',
        failure,
      })),
    save: (name: string, onSaved: () => void) => {
      // A second press would add the provider twice.
      if (isSaving.current) return
      isSaving.current = true
      const saving = request('providers:save', { ...connection, name, model, allowsPlainText })
      attempt(
        saving.finally(() => (isSaving.current = false)),
        () => {
          onSaved()
          return { state: 'idle' }
        },
      )
    },
  }
}
