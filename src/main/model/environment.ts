import {
  addressOf,
  type Preset,
  presetAt,
  presetById,
  PRESETS,
  suggestedModels,
} from '../../shared/presets.ts'
import type { Connection } from '../../shared/providers.ts'

export interface EnvironmentProvider extends Omit<Connection, 'headers'> {
  id: string
  name: string
  key: string
  /** The key is a token, which goes only into the `Authorization` header. */
  isToken?: boolean
  /** The model that the environment names, if it does. */
  model?: string
  models: string[]
}

/** The variables of one prefix belong together, so a key never meets another's address. */
function variablesOf(env: NodeJS.ProcessEnv, prefix: string) {
  const read = (name: string) => env[`${prefix}_${name}`]?.trim() || undefined
  const token = prefix === 'ANTHROPIC' ? read('AUTH_TOKEN') : undefined
  return {
    // With both set, the token is the relay's and the key is Anthropic's own.
    key: token ?? read('API_KEY'),
    isToken: token !== undefined,
    address: read('BASE_URL') ?? (prefix === 'AZURE_OPENAI' ? read('ENDPOINT') : undefined),
    model: read('MODEL'),
  }
}

function providerIn(
  env: NodeJS.ProcessEnv,
  prefix: string,
  own: Preset,
  usual?: string,
): EnvironmentProvider[] {
  const { key, isToken, address, model } = variablesOf(env, prefix)
  const baseUrl = address ?? usual
  // A local server needs no key.
  if (!baseUrl || (!key && !(address && model))) return []
  // The variables of these two are used for any service that speaks their API.
  const isGeneral = own.id === 'anthropic' || own.id === 'openai'
  const preset = isGeneral ? presetAt(baseUrl) : own
  const ownDialect = (addressOf(own, baseUrl) ?? own.addresses[0] ?? own.ownAddress)?.dialect
  const models = [...(model ? [model] : []), ...suggestedModels(preset, baseUrl)]
  return [
    {
      id: `environment-${prefix.toLowerCase()}`,
      presetId: preset.id,
      name: URL.parse(baseUrl)?.host || `${prefix}_BASE_URL`,
      dialect: own.id === 'openai' && preset !== own ? 'chat' : (ownDialect ?? 'chat'),
      baseUrl,
      key: key ?? '',
      isToken,
      model,
      models: models.length > 0 ? models : own.models,
    },
  ]
}

/** Those that name their model come first: a lone key is often there for some other program. */
function providersOf(env: NodeJS.ProcessEnv, presets: Preset[]): EnvironmentProvider[] {
  return presets
    .flatMap((preset) =>
      [...preset.addresses, { ...preset.ownAddress, baseUrl: undefined }].flatMap(
        ({ variables, baseUrl }) => (variables ? providerIn(env, variables, preset, baseUrl) : []),
      ),
    )
    .sort((one, other) => Number(!one.model) - Number(!other.model))
}

export function providersIn(env: NodeJS.ProcessEnv): EnvironmentProvider[] {
  const general = ['anthropic', 'openai'].map(presetById)
  const others = PRESETS.filter((preset) => !general.includes(preset))
  return [...providersOf(env, general), ...providersOf(env, others)]
}
