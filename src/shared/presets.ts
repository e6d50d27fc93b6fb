import type { Dialect } from './models.ts'

export interface PresetAddress {
  /** A key under `providers:address`. */
  label:
    | 'standard'
    | 'international'
    | 'china'
    | 'plan'
    | 'internationalPlan'
    | 'chinaPlan'
    | 'messages'
    | 'olderPort'
  baseUrl: string
  dialect: Dialect
  /** Where this address serves other models than the preset's. */
  models?: string[]
}

export interface Preset {
  id: PresetId
  addresses: PresetAddress[]
  /** The first is the default. */
  models: string[]
  /** Where a person gets a key. */
  keysUrl?: string
  /** Where the service in China has accounts of its own. */
  chinaKeysUrl?: string
  isLocal?: boolean
}

export type PresetId =
  | 'anthropic'
  | 'openai'
  | 'ark'
  | 'deepseek'
  | 'qwen'
  | 'kimi'
  | 'minimax'
  | 'zai'
  | 'openrouter'
  | 'ollama'
  | 'llamacpp'
  | 'custom'

const at = (label: PresetAddress['label'], baseUrl: string, dialect: Dialect = 'chat') => ({
  label,
  baseUrl,
  dialect,
})

const CUSTOM: Preset = { id: 'custom', addresses: [], models: [] }

export const PRESETS: Preset[] = [
  {
    id: 'anthropic',
    addresses: [at('standard', 'https://api.anthropic.com', 'messages')],
    models: ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-fable-5-2', 'claude-haiku-5-5'],
    keysUrl: 'https://platform.claude.com/settings/keys',
  },
  {
    id: 'openai',
    addresses: [at('standard', 'https://api.openai.com/v1', 'responses')],
    models: ['gpt-6.2-sol', 'gpt-6.3-astra', 'gpt-6.1-terra', 'gpt-6-luna'],
    keysUrl: 'https://platform.openai.com/api-keys',
  },
  {
    id: 'ark',
    addresses: [
      at('standard', 'https://ark.cn-beijing.volces.com/api/v3'),
      at('plan', 'https://ark.cn-beijing.volces.com/api/coding/v3'),
      at('messages', 'https://ark.cn-beijing.volces.com/api/compatible', 'messages'),
    ],
    models: ['doubao-seed-2-1-pro-260628', 'doubao-seed-2-0-code-preview-260215'],
    keysUrl: 'https://console.volcengine.com/ark',
  },
  {
    id: 'deepseek',
    addresses: [
      at('standard', 'https://api.deepseek.com'),
      at('messages', 'https://api.deepseek.com/anthropic', 'messages'),
    ],
    models: ['deepseek-flash', 'deepseek-v4-pro'],
    keysUrl: 'https://platform.deepseek.com/api_keys',
  },
  {
    id: 'qwen',
    addresses: [
      at('international', 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1'),
      at('china', 'https://dashscope.aliyuncs.com/compatible-mode/v1'),
      at('internationalPlan', 'https://token-plan.maas.qwencloudapi.com/compatible-mode/v1'),
      at('chinaPlan', 'https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1'),
    ],
    models: ['qwen4-max', 'qwen3.8-max', 'qwen3.8-flash'],
    keysUrl: 'https://bailian.console.aliyun.com',
  },
  {
    id: 'kimi',
    addresses: [
      at('international', 'https://api.moonshot.ai/v1'),
      at('china', 'https://api.moonshot.cn/v1'),
      { ...at('plan', 'https://api.kimi.com/coding/v1'), models: ['k3.1-pro', 'kimi-for-coding'] },
    ],
    models: ['kimi-k3.1-pro', 'kimi-k2.7-code'],
    keysUrl: 'https://platform.moonshot.ai',
    chinaKeysUrl: 'https://platform.moonshot.cn',
  },
  {
    id: 'minimax',
    addresses: [
      at('international', 'https://api.minimax.io/anthropic', 'messages'),
      at('china', 'https://api.minimaxi.com/anthropic', 'messages'),
    ],
    models: ['MiniMax-M4', 'MiniMax-M3.1-Flash'],
    keysUrl: 'https://platform.minimax.io',
    chinaKeysUrl: 'https://platform.minimaxi.com',
  },
  {
    id: 'zai',
    addresses: [
      at('international', 'https://api.z.ai/api/paas/v4'),
      at('china', 'https://open.bigmodel.cn/api/paas/v4'),
      at('internationalPlan', 'https://api.z.ai/api/coding/paas/v4'),
      at('chinaPlan', 'https://open.bigmodel.cn/api/coding/paas/v4'),
    ],
    models: ['glm-5.4', 'glm-5.3-flash'],
    keysUrl: 'https://z.ai/manage-apikey/apikey-list',
    chinaKeysUrl: 'https://open.bigmodel.cn',
  },
  {
    id: 'openrouter',
    addresses: [at('standard', 'https://openrouter.ai/api/v1')],
    models: [],
    keysUrl: 'https://openrouter.ai/keys',
  },
  {
    id: 'ollama',
    addresses: [at('standard', 'http://localhost:11434/v1')],
    models: [],
    isLocal: true,
  },
  {
    id: 'llamacpp',
    addresses: [
      at('standard', 'http://localhost:9931/v1'),
      at('olderPort', 'http://localhost:8080/v1'),
    ],
    models: [],
    isLocal: true,
  },
  CUSTOM,
]

export const presetById = (id: string): Preset =>
  PRESETS.find((preset) => preset.id === id) ?? CUSTOM

const BY_HOST = new Map(
  PRESETS.flatMap((preset) =>
    preset.addresses.map(({ baseUrl }) => [new URL(baseUrl).host, preset]),
  ),
)

/** The preset whose service is at this address's host, so that its quirks apply there too. */
export function presetAt(baseUrl: string): Preset {
  return BY_HOST.get(URL.parse(baseUrl)?.host ?? '') ?? CUSTOM
}

export const addressOf = (preset: Preset, baseUrl: string): PresetAddress | undefined =>
  preset.addresses.find((address) => address.baseUrl === baseUrl)

export const suggestedModels = (preset: Preset, baseUrl: string): string[] =>
  addressOf(preset, baseUrl)?.models ?? preset.models
