import { expect, test } from 'vitest'
import { PRESETS } from '../../../src/shared/presets.ts'
import { ask, chunk, errorOf, hi, presetModel, sse, streamOf } from './support.ts'

async function requestOf(presetId, id, request?, options?) {
  const { model, sent } = presetModel(presetId, id, options)
  await ask(model, request)
  return sent[0]
}

const foreign = { providerId: 'other', dialect: 'chat', model: 'other' }
const roundTrip = (id, result = {}) => [
  {
    role: 'assistant',
    origin: foreign,
    blocks: [
      { type: 'thinking', text: 'not yours', native: { field: 'reasoning' } },
      { type: 'call', id, name: 'bash', arguments: '{}' },
    ],
  },
  { role: 'tool', callId: id, text: 'ok', isError: false, ...result },
]
const images = [{ mediaType: 'image/png', base64: 'AAAA' }]

test.each([
  ['ark', 'doubao', { max_tokens: 32_000, thinking: { type: 'enabled' } }],
  ['deepseek', 'deepseek-flash', { max_tokens: 64_000, reasoning_effort: 'high' }],
  ['qwen', 'qwen3.8-max', { enable_thinking: true, reasoning_effort: 'xhigh' }],
  ['kimi', 'kimi-k3.1-pro', { reasoning_effort: 'high' }],
  ['kimi', 'kimi-k2.6', { thinking: { type: 'enabled' } }],
  ['zai', 'glm-5.4', { thinking: { type: 'enabled', clear_thinking: false }, tool_stream: true }],
  [
    'openrouter',
    'anthropic/claude-opus-5.6',
    { reasoning: { effort: 'high' }, cache_control: { type: 'ephemeral' } },
  ],
  ['ollama', 'qwen3', { stream_options: { include_usage: true } }],
  ['openai', 'gpt-6.2-sol', { store: false, reasoning: { effort: 'high' } }],
  [
    'anthropic',
    'claude-opus-5-6',
    {
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: { effort: 'high' },
      cache_control: { type: 'ephemeral' },
      system: [{ cache_control: { type: 'ephemeral' } }],
    },
  ],
])('%s, %s gets its own settings', async (presetId, id, settings) => {
  expect((await requestOf(presetId, id, {}, { effort: 'high' })).body).toMatchObject(settings)
})

const addresses = PRESETS.flatMap(({ id, addresses: all, models }) =>
  all.map((address) => [address.baseUrl, id, models[0] ?? 'any', address]),
)

test.each(addresses)('%s gets nothing that it would reject', async (_, presetId, id, address) => {
  const messages = [hi, ...roundTrip('a')]
  const { raw, body } = await requestOf(presetId, id, { messages, forbidCalls: true }, address)
  expect(raw).not.toMatch(/"source"|"temperature"|"strict":true|not yours|sk-secret/)
  expect(JSON.stringify(body.tool_choice)).toContain('none')
  const bare = await requestOf(presetId, id, { tools: [], forbidCalls: true }, address)
  expect(Object.keys(bare.body).filter((name) => name.startsWith('tool'))).toEqual([])
})

test('only Anthropic itself gets the newest API version', async () => {
  const own = await requestOf('anthropic', 'claude-opus-5-6')
  const other = await requestOf('minimax', 'MiniMax-M4')
  expect(own.headers['anthropic-version']).toBe('2026-10-21')
  expect(own.headers).not.toHaveProperty('x-api-key')
  expect(other.url).toBe('https://api.minimax.io/anthropic/v1/messages')
  expect(other.headers).toMatchObject({
    'anthropic-version': '2023-06-01',
    'x-api-key': 'sk-secret-key',
  })
})

test.each(['deepseek', 'kimi'])('%s gets reasoning_content on a foreign reply', async (id) => {
  const { body } = await requestOf(id, 'any', { messages: [hi, ...roundTrip('a')] })
  expect(body.messages[2].reasoning_content).toBe('')
})

test('reasoning goes back in the fields that it came in, after a restart too', async () => {
  const detail = (text) => ({ type: 'reasoning.text', index: 0, text })
  const body = sse(
    chunk({ reasoning: 'a', reasoning_details: [detail('a')] }),
    chunk({ reasoning: 'b', reasoning_details: [{ ...detail('b'), signature: 's' }] }),
    chunk({ content: 'yes', encrypted_content: 'sealed' }, 'stop'),
  )
  const { model } = presetModel('openrouter', 'x', { answers: [streamOf(body)] })
  const saved = JSON.stringify({ role: 'assistant', origin: model.origin, ...(await ask(model)) })
  const next = await requestOf('openrouter', 'x', { messages: [hi, JSON.parse(saved), hi] })
  expect(next.body.messages[2]).toEqual({
    role: 'assistant',
    content: 'yes',
    reasoning: 'ab',
    reasoning_details: [{ ...detail('ab'), signature: 's' }],
    encrypted_content: 'sealed',
  })
})

test('signed and redacted thinking goes back in order, and unsigned does not', async () => {
  const blocks = [
    { type: 'thinking', text: '', native: { signature: 's' } },
    { type: 'thinking', text: '', native: { redacted: 'r' } },
    { type: 'text', text: 'so' },
    { type: 'thinking', text: 'stopped here' },
  ]
  const origin = { providerId: 'anthropic', dialect: 'messages', model: 'claude-sonnet-5-6' }
  const messages = [hi, { role: 'assistant', origin, blocks }, hi]
  const { body } = await requestOf('anthropic', 'claude-opus-5-6', { messages })
  expect(body.messages[1].content).toEqual([
    { type: 'thinking', thinking: '', signature: 's' },
    { type: 'redacted_thinking', data: 'r' },
    { type: 'text', text: 'so' },
  ])
})

test.each([
  ['moonshotai/kimi-k3', /^functions\.bash:0$/],
  ['anthropic/claude-opus-5.6', /^[\w-]{1,40}$/],
  ['openai/gpt-6-luna', /^[\w-]{1,40}$/],
])('through a gateway, %s gets call ids of a form that it takes', async (id, form) => {
  const messages = [hi, ...roundTrip('functions.bash:0')]
  const [, , call, result] = (await requestOf('openrouter', id, { messages })).body.messages
  expect(call.tool_calls[0].id).toMatch(form)
  expect(result.tool_call_id).toBe(call.tool_calls[0].id)
})

test('in Chat, the images of results follow the last result', async () => {
  const [reply, result] = roundTrip('a', { images })
  const messages = [hi, reply, result, { ...result, callId: 'b', images: undefined }]
  const { body } = await requestOf('zai', 'glm-5.4', { messages })
  expect(body.messages.slice(3).map(({ role }) => role)).toEqual(['tool', 'tool', 'user'])
  expect(body.messages[5].content[1].image_url.url).toBe('data:image/png;base64,AAAA')
  expect((await requestOf('zai', 'glm-5.3', { messages })).raw).not.toContain('AAAA')
})

test.each([
  ['Unknown field stream_options', (raw) => !raw.includes('stream_options')],
  ["Use 'max_completion_tokens' instead", (raw) => raw.includes('max_completion_tokens')],
  ['Unknown field reasoning_effort', (raw) => !raw.includes('reasoning_effort')],
  ['Function tools with reasoning_effort are not supported', (raw) => raw.includes('t":"none"')],
  ['This model takes no image input', (raw) => !raw.includes('AAAA')],
])('a server that says "%s" is obliged from then on', async (complaint, isMended) => {
  const done = () => streamOf(sse(chunk({ content: 'ok' }, 'stop')))
  const answers = [errorOf(400, complaint), done(), done()]
  const options = { answers, effort: 'high', baseUrl: 'https://relay.invalid/v1', dialect: 'chat' }
  const { model, sent } = presetModel('custom', 'gpt-6-luna', options)
  const messages = [{ ...hi, images }]
  expect((await ask(model, { messages })).stop).toBe('complete')
  await ask(model, { messages })
  expect(sent.map(({ raw }) => isMended(raw))).toEqual([false, true, true])
})
