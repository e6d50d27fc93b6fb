import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { withoutBoundThinking } from '../../../src/main/model/bound-thinking.ts'
import { endpointOf } from '../../../src/main/model/endpoint.ts'
import { factsAt } from '../../../src/main/model/facts.ts'
import { defaultTiming, RemoteModel } from '../../../src/main/model/remote-model.ts'
import { Session } from '../../support/engine.ts'
import { ask, chunk, hi, sse, startServer } from './support.ts'

const call = { name: 'bash', input: { command: 'true' } }

/** A conversation with a service that the scripted model plays. */
async function talkTo(service, presetId, { id = 'scripted', dialect = 'chat', ...options } = {}) {
  const server = await startServer({ service, ...options })
  const connection = { presetId, dialect, baseUrl: `${server.url}/v1` }
  const endpoint = endpointOf(connection, 'key')
  const facts = factsAt(connection, { id })
  const model = new RemoteModel({ providerId: 'p', endpoint, facts, workarounds: new Set() }, fetch)
  const messages = [{ role: 'user', text: 'instructions' }, hi]
  async function step(request?) {
    const reply = await ask(model, { messages, ...request })
    const { blocks } = JSON.parse(JSON.stringify(reply))
    if (reply.stop === 'complete')
      messages.push({ role: 'assistant', blocks, origin: model.origin })
    for (const { id: callId } of blocks.filter(({ type }) => type === 'call')) {
      messages.push({ role: 'tool', callId, text: 'ok', isError: false })
    }
    return reply
  }
  return { server, model, messages, step }
}

test.each([
  ['gemini', 'gemini', {}, 0],
  ['gemini', 'custom', {}, 0],
  ['mistral', 'mistral', {}, 0],
  ['mistral', 'custom', {}, 3],
  ['llamacpp', 'llamacpp', { id: 'Devstral-Small.gguf' }, 0],
  ['llamacpp', 'custom', {}, 1],
  ['groq', 'custom', { id: 'deepseek-r1' }, 1],
  ['plainGpt', 'openai', { dialect: 'responses', id: 'gpt-4.1' }, 0],
  ['plainGpt', 'azure', { dialect: 'responses' }, 1],
  ['olderRelay', 'custom', { dialect: 'messages', id: 'claude-sonnet-5-6' }, 1],
])(
  '%s, set up as %s with %o, does a job after %i refusals',
  async (service, preset, options, refusals) => {
    const { server, messages, step } = await talkTo(service, preset, options)
    server.will({ calls: [call, call] }, { text: 'Next.', calls: [call] }, { calls: [call] })
    for (let count = 0; count < 4; count++) {
      expect((await step()).stop).toBe('complete')
      if (count === 1) messages.push({ role: 'user', text: 'Also this.' })
    }
    expect(server.faults).toHaveLength(refusals)
  },
)

test.each([
  ['gemini', 0],
  ['custom', 1],
])(
  'Gemini, set up as %s, gets its own signatures and takes over others’ calls',
  async (preset, refusals) => {
    const { server, messages, step } = await talkTo('gemini', preset)
    const origin = { providerId: 'other', dialect: 'responses', model: 'gpt' }
    const foreign = { type: 'call', id: 'a', name: 'bash', arguments: '{}', native: { id: 'fc_a' } }
    messages.push(
      { role: 'assistant', origin, blocks: [foreign] },
      { role: 'tool', callId: 'a', text: 'ok' },
    )
    server.will({ calls: [call, call] })
    await step()
    expect((await step()).stop).toBe('complete')
    expect(server.requests.at(-1).raw.match(/(?<="thought_signature":")\w+/g)).toEqual([
      'skip_thought_signature_validator',
      `thought_${refusals + 1}`,
    ])
    expect(server.faults).toHaveLength(refusals)
  },
)

test.each([
  ['tags', '<think>so</think>yes', '<think>so</think>\n\nyes'],
  [
    'parts',
    ...Array(2).fill([
      { type: 'thinking', thinking: [{ type: 'text', text: 'so' }] },
      { type: 'text', text: 'yes' },
    ]),
  ],
])('thinking that came as %s goes back so', async (_, content, sentBack) => {
  const { server, messages, step } = await talkTo(undefined, 'custom')
  server.will({ frames: [sse(chunk({ content }, 'stop'))] })
  expect((await step()).blocks).toMatchObject([{ type: 'thinking', text: 'so' }, { text: 'yes' }])
  messages.push(hi)
  await step()
  expect(server.requests[1].body.messages[2]).toEqual({ role: 'assistant', content: sentBack })
})

test('Responses gets items back with their ids and phase, or with no id at all', async () => {
  const { server, messages, step } = await talkTo(undefined, 'openai', { dialect: 'responses' })
  server.will({ thinking: 'so', text: 'Looking.', calls: [call] }, { calls: [call] })
  await step()
  await step()
  const [first, second] = server.requests.map(({ body }) => body)
  expect(second.input.slice(2, 5)).toMatchObject([
    { id: 'rs_1' },
    { id: 'msg_1', phase: 'commentary' },
    { id: 'fc_call_1_0' },
  ])
  expect([first.prompt_cache_key.length, second.prompt_cache_key]).toEqual([
    32,
    first.prompt_cache_key,
  ])

  // A conversation from an earlier release has the reasoning's id alone.
  const [thinking, ...rest] = messages[2].blocks
  const older = {
    ...messages[2],
    blocks: [thinking, ...rest.map((block) => ({ ...block, native: undefined }))],
  }
  for (const history of [
    messages.map((one) => withoutBoundThinking(one)),
    messages.with(2, older),
  ]) {
    await step({ messages: history })
    expect(server.requests.at(-1).raw).not.toContain('"id":')
  }
  expect(server.faults).toEqual([])
})

test.each([
  ['openrouter', 'anthropic/claude-opus-5.6', 'head_', false],
  ['gemini', 'gemini-flash-latest', 'thought_1', true],
])(
  'at %s, a new head costs only the signatures that are bound to it',
  async (service, id, signature, isKept) => {
    const { server, messages, step } = await talkTo(service, service, { id })
    server.will({ thinking: 'so', calls: [call] })
    await step()
    const history = messages.map((one) => withoutBoundThinking(one))
    expect((await step({ system: 'Be thorough.', messages: history })).stop).toBe('complete')
    expect(server.requests[1].raw.includes(signature)).toBe(isKept)
  },
)

test('Claude is asked to stream long arguments', async () => {
  const options = { dialect: 'messages', id: 'claude-opus-5-6' }
  const { server, step } = await talkTo(undefined, 'custom', options)
  await step()
  expect(server.requests[0].body.tools[0].eager_input_streaming).toBe(true)
})

test.each([
  ['http://127.0.0.1:5000', 600],
  ['http://[::1]:5000', 600],
  ['http://192.168.1.4:8000', 600],
  ['http://gpu-box:8000', 600],
  ['https://10.example.com', 120],
])('%s may be silent for %i seconds', (baseUrl, seconds) => {
  const endpoint = endpointOf({ presetId: 'custom', dialect: 'chat', baseUrl }, '')
  expect(defaultTiming({ endpoint }).idleMs).toBe(seconds * 1000)
})

test('a rate limit that names no wait is waited out for over a minute', async () => {
  const { server, model } = await talkTo(undefined, 'qwen')
  server.will(...Array(8).fill({ status: 429, code: 'insufficient_quota' }))
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => vi.useRealTimers())
  const start = Date.now()
  const onRetry = (retry) => retry && vi.setSystemTime(retry.resumesAt)
  expect((await ask(model, {}, { onRetry })).stop).toBe('complete')
  expect(Date.now() - start).toBeGreaterThan(90_000)
})

describe.each([
  ['ollama', 'ollama'],
  ['ollama', 'custom'],
  ['llamacpp', 'llamacpp'],
  ['llamacpp', 'custom'],
  ['lmstudio', 'lmstudio'],
])('%s, set up as %s', (service, preset) => {
  test('a small context is named, and a larger one is used at once', async () => {
    const { server, model, step } = await talkTo(service, preset, { servedContext: 4096 })
    expect((await step()).problem).toEqual({
      key: `providers:error.smallContext.${service}`,
      params: { tokens: 4096 },
    })
    server.servedContext = 16_384
    expect([(await step()).stop, model.contextWindow]).toEqual(['complete', 16_384])
  })
})

test('a prompt that Ollama would cut is an overflow', async () => {
  const { server, messages, step } = await talkTo('ollama', 'ollama', { servedContext: 8192 })
  messages.push({ role: 'user', text: 'word '.repeat(4000) })
  expect((await step()).stop).toBe('complete')
  messages.push({ role: 'user', text: 'word '.repeat(4000) })
  expect([(await step()).stop, server.requests.length]).toEqual(['overflow', 1])
})

test('Chat gets 128 tools at most, and the person is told once which are left out', async () => {
  const { server, model } = await talkTo(undefined, 'custom')
  const tools = Array.from({ length: 130 }, (_, at) => ({
    name: `t${at}`,
    parameters: { type: 'object', properties: {} },
  }))
  const onNotice = vi.fn()
  await ask(model, { tools }, { onNotice })
  expect((await ask(model, { tools }, { onNotice })).stop).toBe('complete')
  expect(server.requests[1].body.tools).toHaveLength(128)
  expect(onNotice.mock.calls).toMatchObject([[{ params: { total: 130, names: 't128, t129' } }]])
})

describe('in a conversation', () => {
  test('signed reasoning that OpenRouter rejects is dropped', async () => {
    const session = await Session.start({ dialect: 'chat' })
    session.model.service = 'openrouter'
    session.model.will({ thinking: 'ponder', text: 'One.' })
    session.model.will({ status: 400, message: 'Invalid `signature` in `thinking` block' })
    await session.turn()
    await session.turn()
    const sent = session.model.requests.map(({ raw }) => raw.includes('ponder'))
    expect([sent, session.notices()]).toEqual([[false, true, false], []])
  })

  test('the model is told of a call that the provider withheld', async () => {
    const session = await Session.start({ dialect: 'chat' })
    const withheld = { status: 400, code: 'tool_use_failed', message: 'missing properties: path' }
    session.model.will(withheld, { text: 'Mended.' }, ...Array(9).fill(withheld))
    await session.turn()
    expect(session.lastRequest.raw).toContain('missing properties: path')
    expect(session.notices()).toEqual([])
    await session.turn()
    expect(session.notices()).toEqual(['providers:error.malformed'])
  })
})
