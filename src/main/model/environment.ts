import { presetAt, presetById, suggestedModels } from '../../shared/presets.ts'
import type { Connection } from '../../shared/providers.ts'

export interface EnvironmentProvider extends Connection {
  id: string
  name: string
  key: string
  /** The model that the environment names, if it does. */
  model?: string
  models: string[]
}

function providerIn(
  env: NodeJS.ProcessEnv,
  maker: 'anthropic' | 'openai',
): EnvironmentProvider | undefined {
  const read = (name: string) => env[`${maker.toUpperCase()}_${name}`]?.trim() || undefined
  const [key, address, model] = ['API_KEY', 'BASE_URL', 'MODEL'].map(read)
  // A local server needs no key.
  if (!key && !(address && model)) return undefined
  const own = presetById(maker)
  const baseUrl = address ?? own.addresses[0]?.baseUrl ?? ''
  const preset = presetAt(baseUrl)
  const usual = suggestedModels(preset, baseUrl)
  const models = [...(model ? [model] : []), ...usual]
  return {
    id: `environment-${maker}`,
    presetId: preset.id,
    name: URL.parse(baseUrl)?.host || `${maker.toUpperCase()}_BASE_URL`,
    dialect: maker === 'anthropic' ? 'messages' : preset === own ? 'responses' : 'chat',
    baseUrl,
    key: key ?? '',
    model,
    models: models.length > 0 ? models : own.models,
  }
}

/** Those that name their model come first: a lone key is often there for some other program. */
export function providersIn(env: NodeJS.ProcessEnv): EnvironmentProvider[] {
  return [providerIn(env, 'anthropic'), providerIn(env, 'openai')]
    .filter((provider) => provider !== undefined)
    .sort((one, other) => Number(!one.model) - Number(!other.model))
}
