// The providers that other agents' personal settings name.
import { z } from 'zod'
import type { Dialect } from '../../shared/models.ts'
import { presetAt, PRESETS, suggestedModels } from '../../shared/presets.ts'
import type { Loaded } from '../extensions/config-files.ts'
import { withOurVariables } from '../extensions/mcp/foreign-entry.ts'
import { personalFiles, pickFrom } from '../extensions/personal-files.ts'
import type { Reader } from '../extensions/yaml.ts'
import { providersIn } from './environment.ts'

export interface FoundProvider {
  name: string
  presetId: string
  dialect: Dialect
  baseUrl: string
  /** Empty where the agent keeps it among its sign-ins. */
  key: string
  headers: Record<string, string>
  model?: string
  path: string
}
type Named = Omit<FoundProvider, 'path' | 'presetId'>

const text = z.string().optional()
const texts = z.record(z.string(), z.coerce.string()).default({})
/** What a Claude subscription's sign-in looks like, should someone have pasted it as a variable. */
const SIGN_IN_TOKEN = /^sk-ant-o[ar]t/

const claudeSettings = z.object({ env: texts, model: text })

function ofClaude(read: Reader): Named[] {
  const { env, model: chosen = 'sonnet' } = read(claudeSettings)
  const wanted = env.ANTHROPIC_MODEL ?? chosen
  const alias = /^(default|sonnet|opus|haiku)(plan)?(\[\w+\])?$/
    .exec(wanted)?.[1]
    ?.replace('default', 'sonnet')
  const model = alias ? env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`] : wanted
  const headers = [...(env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^\s*([\w-]+)\s*:\s*(.*\S)/gm)]
  // The stand-in key keeps an address whose key comes from a helper or the keyring.
  const isKeyless = env.ANTHROPIC_BASE_URL && !env.ANTHROPIC_API_KEY && !env.ANTHROPIC_AUTH_TOKEN
  const variables = { ...env, ANTHROPIC_MODEL: model, ...(isKeyless && { ANTHROPIC_API_KEY: '-' }) }
  return providersIn(variables)
    .filter(({ key }) => !SIGN_IN_TOKEN.test(key))
    .map(({ id, name, dialect, baseUrl, key, models }) => {
      const isOwn = id === 'environment-anthropic'
      const own = isOwn ? headers.map(([, header, value]) => [header, value]) : []
      return {
        name,
        dialect,
        baseUrl,
        key: isOwn && isKeyless ? '' : key,
        model: models[0],
        headers: Object.fromEntries(own),
      }
    })
}

const codexConfig = z.object({
  model: text,
  model_provider: text,
  profiles: z.record(z.string(), z.object({ model: text, model_provider: text })).default({}),
  model_providers: z
    .record(
      z.string(),
      z.object({
        name: text,
        base_url: text,
        env_key: text,
        wire_api: text,
        experimental_bearer_token: text,
        http_headers: texts,
        env_http_headers: texts,
        query_params: texts,
      }),
    )
    .default({}),
})

function ofCodex(read: Reader, env: NodeJS.ProcessEnv): Named[] {
  const config = read(codexConfig)
  const choices = [config, ...Object.values(config.profiles)]
  return Object.entries(config.model_providers).flatMap(([id, provider]): Named[] => {
    if (!provider.base_url) return []
    const query = new URLSearchParams(provider.query_params).toString()
    const fromVariables = Object.entries(provider.env_http_headers).flatMap(([name, holder]) =>
      env[holder] ? [[name, env[holder]]] : [],
    )
    return [
      {
        name: provider.name ?? id,
        dialect: provider.wire_api === 'chat' ? 'chat' : 'responses',
        baseUrl: provider.base_url + (query && `?${query}`),
        key: provider.experimental_bearer_token ?? env[provider.env_key ?? ''] ?? '',
        headers: { ...provider.http_headers, ...Object.fromEntries(fromVariables) },
        model: choices.find((choice) => choice.model_provider === id)?.model,
      },
    ]
  })
}

const opencodeOptions = z.object({ baseURL: text, apiKey: text, headers: texts })
const opencodeProviders = z
  .record(
    z.string(),
    z.object({
      name: text,
      npm: text,
      package: text,
      options: opencodeOptions.optional(),
      settings: opencodeOptions.optional(),
      models: z.record(z.string(), z.unknown()).default({}),
    }),
  )
  .default({})
/** Its second format says `providers`, `package` and `settings`. */
const opencodeConfig = z.preprocess(
  withOurVariables,
  z.object({
    model: text.catch(undefined),
    provider: opencodeProviders,
    providers: opencodeProviders,
  }),
)

function ofOpencode(read: Reader, env: NodeJS.ProcessEnv): Named[] {
  const config = read(opencodeConfig)
  // `{file:…}` may name any file, a sign-in among them.
  const filled = (value = '') =>
    value.includes('{file:')
      ? ''
      : value.replaceAll(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? '')
  return Object.entries({ ...config.provider, ...config.providers }).flatMap(
    ([id, provider]): Named[] => {
      const { baseURL, apiKey, headers = {} } = provider.options ?? provider.settings ?? {}
      const usual = PRESETS.find((preset) => preset.id === id)?.addresses[0]
      const baseUrl = filled(baseURL) || (apiKey && usual?.baseUrl)
      if (!baseUrl) return []
      const library = provider.npm ?? provider.package ?? ''
      const spoken = library.includes('anthropic')
        ? 'messages'
        : library.endsWith('/openai')
          ? 'responses'
          : 'chat'
      const values = Object.entries(headers).map(([name, value]) => [name, filled(value)])
      return [
        {
          name: provider.name ?? id,
          dialect: library ? spoken : (usual?.dialect ?? 'chat'),
          baseUrl,
          key: filled(apiKey),
          headers: Object.fromEntries(values.filter(([, value]) => value)),
          model: config.model?.startsWith(`${id}/`)
            ? config.model.slice(id.length + 1)
            : Object.keys(provider.models)[0],
        },
      ]
    },
  )
}

export function findProviders(env: NodeJS.ProcessEnv): Promise<Loaded<FoundProvider>> {
  const { claudeSettings: claude, codex, opencode } = personalFiles()
  return pickFrom([claude, codex, ...opencode], (read, path) => {
    const of = { [claude]: ofClaude, [codex]: ofCodex }[path] ?? ofOpencode
    const values = of(read, env).map((named) => {
      const preset = presetAt(named.baseUrl)
      const model = named.model ?? suggestedModels(preset, named.baseUrl)[0]
      return { ...named, model, presetId: preset.id, path }
    })
    return { values, problems: [] }
  })
}
