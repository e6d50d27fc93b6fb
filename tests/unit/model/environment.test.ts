import { expect, test } from 'vitest'
import { factsAt } from '../../../src/main/model/facts.ts'
import { Providers } from '../../../src/main/model/providers.ts'
import { PRESETS, suggestedModels } from '../../../src/shared/presets.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { ask } from './support.ts'

/** Asks every provider that the environment names, with no network. */
async function requestsWith(env) {
  const sent = []
  async function fetch(url, { headers, body }) {
    const fields = Object.fromEntries(new Headers(headers))
    sent.push({ url: url.href, headers: fields, body: JSON.parse(body) })
    return new Response('{}', { status: 401 })
  }
  const providers = new Providers({ dataDir: tempFolder(), env, keyring: {}, fetch })
  const views = providers.list().providers
  for (const { id, models } of views) {
    await ask(providers.model({ providerId: id, model: models[0].id }))
  }
  return { sent, views, providers }
}

test('a key that the shell’s profile exports counts once that has been read', async () => {
  const { providers, sent } = await requestsWith({})
  const profile = { DEEPSEEK_API_KEY: 'from-the-profile' }
  expect(providers.useEnvironment(profile)).toBe(true)
  expect(providers.useEnvironment(profile)).toBe(false)
  await ask(providers.model(providers.defaultChoice()))
  expect(sent).toMatchObject([{ headers: { authorization: 'Bearer from-the-profile' } }])
})

test('each usual key variable goes to its own service and to no other', async () => {
  const hosts = {
    ANTHROPIC: 'api.anthropic.com',
    OPENAI: 'api.openai.com',
    GEMINI: 'generativelanguage.googleapis.com',
    ARK: 'ark.cn-beijing.volces.com',
    DEEPSEEK: 'api.deepseek.com',
    DASHSCOPE: 'dashscope.aliyuncs.com',
    MOONSHOT: 'api.moonshot.ai',
    KIMI: 'api.kimi.com',
    MINIMAX: 'api.minimax.io',
    MINIMAX_CN: 'api.minimaxi.com',
    ZAI: 'api.z.ai',
    ZHIPUAI: 'open.bigmodel.cn',
    XAI: 'api.x.ai',
    MISTRAL: 'api.mistral.ai',
    GROQ: 'api.groq.com',
    OPENROUTER: 'openrouter.ai',
  }
  const names = [...Object.keys(hosts), 'AZURE_OPENAI']
  const { sent } = await requestsWith(
    Object.fromEntries(names.map((one) => [`${one}_API_KEY`, one])),
  )
  expect(
    sent.map(({ url, headers }) => [headers.authorization.slice(7), new URL(url).host]),
  ).toEqual(Object.entries(hosts))
  expect(new Set(sent.map(({ headers }) => headers['user-agent']))).toEqual(
    new Set(['Countersign']),
  )
})

test('a relay gets the token as a bearer, never the key, and the model without its size', async () => {
  const { sent, views } = await requestsWith({
    ANTHROPIC_API_KEY: 'for-anthropic',
    ANTHROPIC_AUTH_TOKEN: 'for-the-relay',
    ANTHROPIC_BASE_URL: 'https://relay.invalid/anthropic',
    ANTHROPIC_MODEL: 'deepseek-v4-pro[1m]',
  })
  expect(sent).toMatchObject([
    { headers: { authorization: 'Bearer for-the-relay' }, body: { model: 'deepseek-v4-pro' } },
  ])
  expect(sent[0].headers).not.toHaveProperty('x-api-key')
  expect(JSON.stringify(sent)).not.toContain('for-anthropic')
  expect(views[0].models[0]).toMatchObject({ contextWindow: 1_000_000, takesImages: false })
})

test('another program’s key and model do not displace the Anthropic variables', async () => {
  const env = { GEMINI_API_KEY: 'g', GEMINI_MODEL: 'm', ANTHROPIC_API_KEY: 'a' }
  expect((await requestsWith(env)).providers.defaultChoice().model).toBe('claude-sonnet-5-6')
})

test.each(['/', '/openai/v1/', '/openai/deployments/a/chat/completions?api-version=1'])(
  'an Azure resource’s address may end in %s',
  async (path) => {
    const { sent } = await requestsWith({
      AZURE_OPENAI_API_KEY: 'k',
      AZURE_OPENAI_ENDPOINT: `https://mine.invalid${path}`,
    })
    expect(sent[0].url).toBe('https://mine.invalid/openai/v1/responses')
  },
)

test('every suggested model has a context size', () => {
  const unknown = PRESETS.flatMap((preset) =>
    [...preset.addresses, { baseUrl: '' }].flatMap(({ baseUrl }) =>
      suggestedModels(preset, baseUrl).filter(
        (id) => !factsAt({ presetId: preset.id, baseUrl }, { id }).contextWindow,
      ),
    ),
  )
  expect(unknown).toEqual([])
})

test('a host’s price for an open model does not apply elsewhere', () => {
  const priceAt = (presetId) =>
    factsAt({ presetId, baseUrl: '' }, { id: 'openai/gpt-oss-120b' }).price
  expect(priceAt('groq').input).toBeGreaterThan(0)
  expect(priceAt('custom')).toBeUndefined()
})
