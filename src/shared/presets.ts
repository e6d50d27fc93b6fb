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
  /** The prefix of its environment variables: `_API_KEY`, `_BASE_URL` and `_MODEL`. */
  variables?: string
}

export interface Preset {
  id: PresetId
  addresses: PresetAddress[]
  /** For a service at which each customer has an address of their own. */
  ownAddress?: Pick<PresetAddress, 'dialect' | 'variables'> & { example: string }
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
  | 'gemini'
  | 'xai'
  | 'mistral'
  | 'groq'
  | 'azure'
  | 'ark'
  | 'deepseek'
  | 'qwen'
  | 'kimi'
  | 'minimax'
  | 'zai'
  | 'openrouter'
  | 'ollama'
  | 'llamacpp'
  | 'lmstudio'
  | 'custom'

const at = (
  label: PresetAddress['label'],
  baseUrl: string,
  rest?: Partial<PresetAddress>,
): PresetAddress => ({ label, baseUrl, dialect: 'chat', ...rest })

const GPT_MODELS = ['gpt-6.2-sol', 'gpt-6.3-astra', 'gpt-6.1-terra', 'gpt-6-luna']

const CUSTOM: Preset = { id: 'custom', addresses: [], models: [] }

export const PRESETS: Preset[] = [
  {
    id: 'anthropic',
    addresses: [
      at('standard', 'https://api.anthropic.com', { dialect: 'messages', variables: 'ANTHROPIC' }),
    ],
    models: ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-fable-5-2', 'claude-haiku-5-5'],
    keysUrl: 'https://platform.claude.com/settings/keys',
  },
  {
    id: 'openai',
    addresses: [
      at('standard', 'https://api.openai.com/v1', { dialect: 'responses', variables: 'OPENAI' }),
    ],
    models: GPT_MODELS,
    keysUrl: 'https://platform.openai.com/api-keys',
  },
  {
    id: 'gemini',
    addresses: [
      at('standard', 'https://generativelanguage.googleapis.com/v1beta/openai', {
        variables: 'GEMINI',
      }),
    ],
    models: ['gemini-flash-latest', 'gemini-pro-latest', 'gemini-4-argon', 'gemini-3.8-flash'],
    keysUrl: 'https://aistudio.google.com/apikey',
  },
  {
    id: 'ark',
    addresses: [
      at('standard', 'https://ark.cn-beijing.volces.com/api/v3', { variables: 'ARK' }),
      at('plan', 'https://ark.cn-beijing.volces.com/api/coding/v3'),
      at('messages', 'https://ark.cn-beijing.volces.com/api/compatible', { dialect: 'messages' }),
    ],
    models: ['doubao-seed-2-1-pro-260628', 'doubao-seed-2-0-code-preview-260215'],
    keysUrl: 'https://console.volcengine.com/ark',
  },
  {
    id: 'deepseek',
    addresses: [
      at('standard', 'https://api.deepseek.com', { variables: 'DEEPSEEK' }),
      at('messages', 'https://api.deepseek.com/anthropic', { dialect: 'messages' }),
    ],
    models: ['deepseek-flash', 'deepseek-v4-pro'],
    keysUrl: 'https://platform.deepseek.com/api_keys',
  },
  {
    id: 'qwen',
    addresses: [
      at('international', 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1'),
      at('china', 'https://dashscope.aliyuncs.com/compatible-mode/v1', { variables: 'DASHSCOPE' }),
      at('internationalPlan', 'https://token-plan.maas.qwencloudapi.com/compatible-mode/v1'),
      at('chinaPlan', 'https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1'),
    ],
    models: ['qwen4-max', 'qwen3.8-max', 'qwen3.8-flash'],
    keysUrl: 'https://bailian.console.aliyun.com',
  },
  {
    id: 'kimi',
    addresses: [
      at('international', 'https://api.moonshot.ai/v1', { variables: 'MOONSHOT' }),
      at('china', 'https://api.moonshot.cn/v1'),
      at('plan', 'https://api.kimi.com/coding/v1', {
        models: ['k3.1-pro', 'kimi-for-coding'],
        variables: 'KIMI',
      }),
    ],
    models: ['kimi-k3.1-pro', 'kimi-k2.7-code'],
    keysUrl: 'https://platform.moonshot.ai',
    chinaKeysUrl: 'https://platform.moonshot.cn',
  },
  {
    id: 'minimax',
    addresses: [
      at('international', 'https://api.minimax.io/anthropic', {
        dialect: 'messages',
        variables: 'MINIMAX',
      }),
      at('china', 'https://api.minimaxi.com/anthropic', {
        dialect: 'messages',
        variables: 'MINIMAX_CN',
      }),
    ],
    models: ['MiniMax-M4', 'MiniMax-M3.1-Flash'],
    keysUrl: 'https://platform.minimax.io',
    chinaKeysUrl: 'https://platform.minimaxi.com',
  },
  {
    id: 'zai',
    addresses: [
      at('international', 'https://api.z.ai/api/paas/v4', { variables: 'ZAI' }),
      at('china', 'https://open.bigmodel.cn/api/paas/v4', { variables: 'ZHIPUAI' }),
      at('internationalPlan', 'https://api.z.ai/api/coding/paas/v4'),
      at('chinaPlan', 'https://open.bigmodel.cn/api/coding/paas/v4'),
    ],
    models: ['glm-5.4', 'glm-5.3-flash'],
    keysUrl: 'https://z.ai/manage-apikey/apikey-list',
    chinaKeysUrl: 'https://open.bigmodel.cn',
  },
  {
    id: 'xai',
    addresses: [at('standard', 'https://api.x.ai/v1', { dialect: 'responses', variables: 'XAI' })],
    models: ['grok-4.7', 'grok-4.3'],
    keysUrl: 'https://console.x.ai',
  },
  {
    id: 'mistral',
    addresses: [at('standard', 'https://api.mistral.ai/v1', { variables: 'MISTRAL' })],
    models: ['mistral-large-latest', 'mistral-medium-latest', 'mistral-small-latest'],
    keysUrl: 'https://console.mistral.ai/api-keys',
  },
  {
    id: 'groq',
    addresses: [at('standard', 'https://api.groq.com/openai/v1', { variables: 'GROQ' })],
    models: ['openai/gpt-oss-120b', 'qwen/qwen3.8-27b'],
    keysUrl: 'https://console.groq.com/keys',
  },
  {
    id: 'azure',
    addresses: [],
    ownAddress: {
      example: 'https://RESOURCE.openai.azure.com',
      dialect: 'responses',
      variables: 'AZURE_OPENAI',
    },
    models: GPT_MODELS,
    keysUrl: 'https://ai.azure.com',
  },
  {
    id: 'openrouter',
    addresses: [at('standard', 'https://openrouter.ai/api/v1', { variables: 'OPENROUTER' })],
    models: ['anthropic/claude-sonnet-5.6', 'openai/gpt-6.2-sol'],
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
  {
    id: 'lmstudio',
    addresses: [at('standard', 'http://localhost:1234/v1')],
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
  // Port 8080 says too little about what listens there.
  const host = URL.parse(baseUrl)?.host.replace(/^(127\.0\.0\.1|\[::1\]):(?!8080)/, 'localhost:')
  return BY_HOST.get(host ?? '') ?? CUSTOM
}

export const addressOf = (preset: Preset, baseUrl: string): PresetAddress | undefined =>
  preset.addresses.find((address) => address.baseUrl === baseUrl)

export const suggestedModels = (preset: Preset, baseUrl: string): string[] =>
  addressOf(preset, baseUrl)?.models ?? preset.models
