import { isDeepStrictEqual } from 'node:util'
import type { ModelChoice } from '../../shared/models.ts'
import { UserError } from '../../shared/phrase.ts'
import { suggestedModels } from '../../shared/presets.ts'
import type {
  Connection,
  ModelFacts,
  ProviderDraft,
  ProviderList,
  ProviderView,
  TestFailure,
} from '../../shared/providers.ts'
import { TOUR_PROVIDER_ID } from '../../shared/tour.ts'
import { Client } from './client.ts'
import {
  endpointFor,
  isFromEnvironment,
  keyStateOf,
  type Provider,
  storedSecrets,
} from './credentials.ts'
import { type Endpoint, presetOf } from './endpoint.ts'
import { type EnvironmentProvider, providersIn } from './environment.ts'
import { factsAt } from './facts.ts'
import { type Keyring, Keys } from './keys.ts'
import type { Model } from './model.ts'
import { ProviderFile, type Saved } from './provider-file.ts'
import { RemoteModel } from './remote-model.ts'
import { TourModel } from './tour/tour-model.ts'

interface ProvidersOptions {
  dataDir: string
  env: NodeJS.ProcessEnv
  keyring: Keyring
  fetch?: typeof fetch
}

function connectionOf({ id, presetId, dialect, baseUrl }: Provider) {
  return { id, presetId, dialect, baseUrl }
}

const headerNamesOf = (provider: Provider): string[] =>
  isFromEnvironment(provider) ? [] : (provider.headers?.names ?? [])

/** The providers that are saved or named by the environment, and their models. */
export class Providers {
  readonly keyring: Keyring
  readonly #fetch: typeof fetch
  readonly #keys: Keys
  readonly #file: ProviderFile
  #fromEnvironment: EnvironmentProvider[]
  /** A model keeps its serialised history and what it has learnt of its endpoint. */
  readonly #models = new Map<string, Model>()

  constructor({ dataDir, env, keyring, fetch = globalThis.fetch }: ProvidersOptions) {
    this.keyring = keyring
    this.#fetch = fetch
    this.#keys = new Keys(keyring)
    this.#file = new ProviderFile(dataDir)
    this.#fromEnvironment = providersIn(env)
  }

  /** For variables that arrive after the start. True if they name other providers. */
  useEnvironment(env: NodeJS.ProcessEnv): boolean {
    const named = providersIn(env)
    if (isDeepStrictEqual(named, this.#fromEnvironment)) return false
    this.#fromEnvironment = named
    this.#models.clear()
    return true
  }

  list(): ProviderList {
    const providers = this.#all().map((provider) => this.#view(provider))
    return { providers, defaultChoice: this.defaultChoice(), problem: this.#file.problem }
  }

  defaultChoice(): ModelChoice | null {
    const { lastChoice } = this.#file.saved
    const usable = this.#all().filter((provider) => keyStateOf(provider, this.#keys) !== 'missing')
    const last = usable.find(({ id }) => id === lastChoice?.providerId)
    const provider = last ?? usable[0]
    if (!provider) return null
    const named = isFromEnvironment(provider) ? provider.model : undefined
    if (last && lastChoice && (named ?? lastChoice.model) === lastChoice.model) return lastChoice
    const model = named ?? this.#modelIds(provider)[0]
    return model ? { providerId: provider.id, model } : null
  }

  remember(choice: ModelChoice): void {
    if (choice.providerId === TOUR_PROVIDER_ID || this.#file.problem) return
    if (!isDeepStrictEqual(choice, this.defaultChoice())) this.#file.update({ lastChoice: choice })
  }

  model(choice: ModelChoice): Model {
    const { providerId, model: id, effort } = choice
    if (providerId === TOUR_PROVIDER_ID) return new TourModel(id)
    const name = JSON.stringify([providerId, id, effort])
    const create = () => {
      const provider = this.#find(providerId)
      const headers = Object.fromEntries(headerNamesOf(provider).map((header) => [header, null]))
      const connection = { ...connectionOf(provider), headers }
      return this.#create(connection, this.#own(providerId, id) ?? { id }, effort)
    }
    const model = this.#models.get(name) ?? create()
    this.#models.set(name, model)
    return model
  }

  /** Adds or changes a provider, and makes the draft's model the default. */
  save(draft: ProviderDraft): void {
    const { presetId, name, dialect, model } = draft
    const endpoint = this.#endpoint(draft)
    const { providers } = this.#file.saved
    const id = providers.find((saved) => saved.id === draft.id)?.id ?? crypto.randomUUID()
    const secrets = storedSecrets(endpoint, this.#keys, draft.allowsPlainText)
    const provider = { id, presetId, name, dialect, baseUrl: endpoint.baseUrl, ...secrets }
    const last = this.defaultChoice()
    this.#change({
      providers: providers.some((saved) => saved.id === id)
        ? providers.map((saved) => (saved.id === id ? provider : saved))
        : [...providers, provider],
      models: this.#modelsWith(id, this.#own(id, model.id) ?? model),
      lastChoice:
        last?.providerId === id && last.model === model.id
          ? last
          : { providerId: id, model: model.id },
    })
  }

  remove(providerId: string): void {
    const { providers, models } = this.#file.saved
    this.#change({
      providers: providers.filter(({ id }) => id !== providerId),
      models: models.filter((model) => model.providerId !== providerId),
    })
  }

  saveModel(providerId: string, facts: ModelFacts): void {
    this.#change({ models: this.#modelsWith(this.#find(providerId).id, facts) })
  }

  resetModel(providerId: string, id: string): void {
    const { lastChoice } = this.#file.saved
    const provider = this.#find(providerId)
    const isGone = !this.#suggested(provider).includes(id)
    if (isGone && this.#view(provider).models.length === 1) {
      throw new UserError('providers:error.lastModel')
    }
    const wasDefault = lastChoice?.providerId === providerId && lastChoice.model === id
    this.#change({
      models: this.#modelsWithout(providerId, id),
      lastChoice: isGone && wasDefault ? undefined : lastChoice,
    })
  }

  async listModels(connection: Connection): Promise<ModelFacts[]> {
    const { listModels } = await import('./discovery.ts')
    return listModels(new Client(this.#endpoint(connection), this.#fetch))
  }

  async test(connection: Connection, model: ModelFacts): Promise<TestFailure | null> {
    const { testModel } = await import('./connection-test.ts')
    return testModel(this.#create(connection, model))
  }

  #create(connection: Connection, own: ModelFacts, effort?: ModelChoice['effort']): Model {
    const endpoint = this.#endpoint(connection)
    const target = { providerId: connection.id ?? '', endpoint, facts: factsAt(connection, own) }
    return new RemoteModel({ ...target, effort, workarounds: new Set() }, this.#fetch)
  }

  #endpoint(connection: Connection): Endpoint {
    const known = this.#all().find(({ id }) => id === connection.id)
    return endpointFor(connection, known, this.#keys)
  }

  #view(provider: Provider): ProviderView {
    const connection = connectionOf(provider)
    const models = this.#modelIds(provider).map((id) => {
      const stated = this.#own(provider.id, id)
      const { longPrices: _, ...facts } = factsAt(connection, stated ?? { id })
      return { ...facts, isOwn: stated !== undefined }
    })
    return {
      ...connection,
      name: provider.name,
      keyState: keyStateOf(provider, this.#keys),
      headerNames: headerNamesOf(provider),
      models,
    }
  }

  #modelIds(provider: Provider): string[] {
    const own = this.#file.saved.models.filter(({ providerId }) => providerId === provider.id)
    return [...new Set([...this.#suggested(provider), ...own.map(({ facts }) => facts.id)])]
  }

  #suggested(provider: Provider): string[] {
    if (isFromEnvironment(provider)) return provider.models
    return suggestedModels(presetOf(connectionOf(provider)), provider.baseUrl)
  }

  #all(): Provider[] {
    return [...this.#file.saved.providers, ...this.#fromEnvironment]
  }

  #find(providerId: string): Provider {
    const provider = this.#all().find(({ id }) => id === providerId)
    if (!provider) throw new UserError('providers:error.providerGone')
    return provider
  }

  #own(providerId: string, id: string): ModelFacts | undefined {
    const { models } = this.#file.saved
    return models.find((model) => model.providerId === providerId && model.facts.id === id)?.facts
  }

  #modelsWithout(providerId: string, id: string): Saved['models'] {
    const { models } = this.#file.saved
    return models.filter((model) => model.providerId !== providerId || model.facts.id !== id)
  }

  #modelsWith(providerId: string, facts: ModelFacts): Saved['models'] {
    return [...this.#modelsWithout(providerId, facts.id), { providerId, facts }]
  }

  #change(change: Partial<Saved>): void {
    this.#file.update(change)
    this.#models.clear()
  }
}
