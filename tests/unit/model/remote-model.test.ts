import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { parseAllDocuments } from 'yaml'
import { endpointOf } from '../../../src/main/model/endpoint.ts'
import { RemoteModel } from '../../../src/main/model/remote-model.ts'
import { ScriptedModel } from '../../support/scripted-model.ts'

const DIALECTS = ['messages', 'chat', 'responses']
const tools = [
  { name: 'bash', description: 'Runs.', parameters: { type: 'object', properties: {} } },
]

async function chatWith(dialect, idleMs = 30_000) {
  const server = await ScriptedModel.start()
  onTestFinished(async () => {
    await server.close()
    expect(server.faults).toEqual([])
  })
  const messages = [{ role: 'user', text: 'hi' }]
  const retries = []
  const modelIn = (spoken) => {
    const endpoint = endpointOf({ presetId: 'custom', dialect: spoken, baseUrl: server.url }, 'key')
    const target = { providerId: 'p', endpoint, facts: { id: 'scripted' }, workarounds: new Set() }
    return new RemoteModel(target, fetch, { idleMs, backoffMs: 1 })
  }
  const usual = modelIn(dialect)
  async function step({ model = usual, signal = new AbortController().signal, ...hooks } = {}) {
    const onRetry = (retry) => retry && retries.push(retry)
    const observer = { onText() {}, onThinking() {}, onCall() {}, onRetry, ...hooks }
    const reply = await model.reply({ system: 'Be brief.', tools, messages }, observer, signal)
    const results = reply.blocks
      .filter(({ type }) => type === 'call')
      .map(({ id }) => ({ role: 'tool', callId: id, text: '', isError: false }))
    messages.push({ role: 'assistant', blocks: reply.blocks, origin: model.origin }, ...results)
    if (results.length === 0) messages.push({ role: 'user', text: 'go on' })
    return reply
  }
  return { server, messages, retries, step, modelIn }
}

const textOf = ({ blocks }, type = 'text') =>
  blocks.flatMap((block) => (block.type === type ? block.text : [])).join('')

describe.each(DIALECTS)('%s', (dialect) => {
  const call = { name: 'bash', input: { command: 'true' } }

  test('thinking goes back, on kept connections, after an identical prefix', async () => {
    const { server, step } = await chatWith(dialect)
    server.will({ thinking: 'ponder', calls: [call, call] }, { text: 'a', calls: [call] })
    for (let count = 0; count < 4; count++) expect((await step()).stop).toBe('complete')
    const bodies = server.requests.map(({ raw }) => raw)
    expect(bodies[3]).toContain('ponder')
    for (const [index, body] of bodies.slice(1).entries()) {
      expect(body.startsWith(bodies[index].replace(/[\]}]+$/, ''))).toBe(true)
    }
    // A request sent at once finds the first connection still draining.
    expect(server.connections).toBeLessThanOrEqual(2)
  })

  test('cut-off arguments, blank text, odd ids and half a pair stay valid', async () => {
    const { server, step, messages, modelIn } = await chatWith(dialect)
    const same = { ...call, id: 'functions.bash:0' }
    server.will({ calls: [{ name: 'bash', json: '{"path":"a","content":"hal' }] }, { text: '\n' })
    server.will({ thinking: 'own', calls: [same, same, { ...call, id: '' }] }, { calls: [same] })
    expect((await step()).stop).toBe('cut-off')
    for (let count = 0; count < 3; count++) await step()
    messages.push({ role: 'user', text: 'half \ud83d' })
    for (const other of DIALECTS) expect(textOf(await step({ model: modelIn(other) }))).toBe('done')
  })

  test('retries are shown, and a long wait is reported at once', async () => {
    const { server, step, retries } = await chatWith(dialect)
    server.will(
      { status: 429, headers: { 'retry-after-ms': '50' } },
      { status: 529 },
      { text: 'a' },
    )
    server.will({ status: 429, headers: { 'retry-after': '10800' } })
    expect(textOf(await step())).toBe('a')
    expect((await step()).problem.key).toBe('providers:error.longWait')
    expect(retries.map(({ attempt }) => attempt)).toEqual([2, 3])
  })

  test('a broken or silent stream is retried without doubled text', async () => {
    const { server, step } = await chatWith(dialect, 1000)
    const turn = { text: 'one two three', chunk: 2 }
    server.will({ ...turn, hang: 4 }, { ...turn, endAfter: 4 }, { ...turn, cutAfter: 4 }, turn)
    expect(await step()).toMatchObject({ stop: 'complete', blocks: [{ text: turn.text }] })
  })

  test('rate limits do not use up the attempts of a broken stream', async () => {
    const { server, step } = await chatWith(dialect)
    server.will(...Array(5).fill({ status: 429 }), { text: 'a', cutAfter: 1 }, { text: 'whole' })
    expect(textOf(await step())).toBe('whole')
  })

  test('Stop ends a silent stream and keeps what arrived', async () => {
    const { server, step } = await chatWith(dialect)
    const stop = new AbortController()
    server.will({ text: 'so far', hang: true })
    const reply = await step({ signal: stop.signal, onText: () => stop.abort() })
    expect(reply).toMatchObject({ stop: 'stopped', blocks: [{ text: 'so far' }] })
  })

  test.each([
    [400, 'prompt is too long', 'overflow'],
    [413, 'too big', 'overflow'],
    [400, 'This block is bound to a different conversation', 'stale-thinking'],
    [401, 'bad key', 'failed'],
  ])('%i "%s" ends as %s', async (status, message, stop) => {
    const { server, step } = await chatWith(dialect)
    server.will({ status, message })
    expect((await step()).stop).toBe(stop)
  })
})

test('an attempt that broke off is paid for, and takes no room in the context', async () => {
  const { server, step } = await chatWith('messages')
  server.will({ text: 'a', cutAfter: 2 }, { text: 'a' })
  expect((await step()).usage).toMatchObject({ input: 2000, output: 21, context: 1000 })
})

test('a character split between two packets arrives whole', async () => {
  const { server, step } = await chatWith('chat')
  const body = Buffer.from('data: {"choices":[{"delta":{"content":"中"},"finish_reason":"stop"}]}')
  const at = body.indexOf('中') + 1
  server.will({ frames: [body.subarray(0, at), body.subarray(at)], paceMs: 20 })
  expect(textOf(await step())).toBe('中')
})

test('a redirect takes nothing to another origin', async () => {
  const [{ server, step }, other] = await Promise.all([chatWith('chat'), chatWith('chat')])
  server.will({ status: 307, headers: { location: `${other.server.url}/chat/completions` } })
  expect((await step()).problem.key).toBe('providers:error.redirected')
  expect(other.server.connections).toBe(0)
})

const streams = join(import.meta.dirname, '../../../../shared/streams')
const read = (name) => readFileSync(join(streams, name), 'utf8')
const recordings = existsSync(streams) ? Object.entries(JSON.parse(read('expected.json'))) : []

function bodiesOf(name, format) {
  if (format === 'sse') return [read(name)]
  if (format === 'jsonl') return [read(name).replace(/^.+$/gm, 'data: $&\n')]
  const binary = { tag: '!binary', resolve: (text) => Buffer.from(text, 'base64').toString() }
  return parseAllDocuments(read(name), { customTags: [binary] }).flatMap((document) => {
    const { then, interactions, http_interactions } = document.toJS()
    return then?.body ?? (interactions ?? http_interactions).map((one) => one.response.body.string)
  })
}

test.skipIf(recordings.length === 0)('recordings in ../shared/streams replay', async () => {
  for (const [name, { format, responses }] of recordings) {
    const bodies = bodiesOf(name, format)
    expect(bodies, name).toHaveLength(responses.length)
    for (const [index, expected] of responses.entries()) {
      const { server, step } = await chatWith(name.startsWith('anthropic') ? 'messages' : 'chat')
      server.will({ frames: [bodies[index]] })
      const reply = await step()
      const isFailed = expected.error || expected.refusal || expected.stop_reason === 'refusal'
      const usual = expected.stop_reason === 'max_tokens' ? 'cut-off' : 'complete'
      expect(reply.stop, name).toBe(isFailed ? 'failed' : usual)
      expect([textOf(reply), textOf(reply, 'thinking')]).toEqual([
        expected.text,
        expected.reasoning,
      ])
      const calls = reply.blocks.filter(({ type }) => type === 'call')
      expect(
        calls.map((call) => [
          call.id,
          call.name,
          usual === 'complete' ? JSON.parse(call.arguments) : call.arguments,
        ]),
      ).toEqual(
        expected.tool_calls.map((call) => [call.id, call.name, call.input ?? call.raw_input]),
      )
      for (const sign of expected.signatures ?? []) expect(JSON.stringify(reply)).toContain(sign)
    }
  }
})

const more = existsSync(join(streams, 'more')) ? JSON.parse(read('more/index.json')) : []

/** Where the official SDK's reading, which the index has, is not the right one. */
const CORRECTIONS = {
  'snowflake-no-finish-reason.sse': { usage: [22, 5, 0] },
  'xai-reasoning-beside-completion.sse': { usage: [12, 291, 11], cost: 0.000146625 },
  'mistral-thinking-parts.sse': { text: '2 + 2 = 4', thinking: /^The user is asking for 2\+2/ },
  'groq-tool-use-failed.sse': { ending: 'bad-call', text: '' },
  'groq-usage-in-x_groq.sse': { usage: [5003, 359, 0] },
  'huggingface-think-tags.sse': { text: /^Crossing the street/, thinking: /^\nOkay.*robot.\n$/s },
  'openai-cut-off.sse': { ending: 'cut-off' },
  'openai-refusal.sse': { ending: 'failed' },
  'xai-call.sse': { cost: 0.0007715 },
}

test.skipIf(more.length === 0)('recordings in ../shared/streams/more replay', async () => {
  for (const { file, dialect, sdk } of more) {
    const expected = { ending: 'complete', text: /\S/, calls: [], ...sdk, ...CORRECTIONS[file] }
    const { server, step } = await chatWith(dialect)
    server.will({ frames: [read(`more/${file}`)] })
    const reply = await step()
    const calls = reply.blocks.filter(({ type }) => type === 'call')
    const { input, output, cacheRead, cost } = reply.usage ?? {}
    expect(reply.stop, file).toBe(expected.ending)
    expect(textOf(reply), file)[expected.text.exec ? 'toMatch' : 'toBe'](expected.text)
    if (expected.thinking) expect(textOf(reply, 'thinking'), file).toMatch(expected.thinking)
    expect(calls.map((call) => [call.id, call.name, JSON.parse(call.arguments)])).toEqual(
      expected.calls,
    )
    if (expected.usage) expect([input + cacheRead, output, cacheRead], file).toEqual(expected.usage)
    if (expected.cost) expect(cost, file).toBeCloseTo(expected.cost, 9)
    expect(server.requests, file).toHaveLength(1)
    // Older recordings have no phase, which the scripted model always gives and wants back.
    await step()
    expect(
      server.faults.splice(0).filter((fault) => !fault.includes('phase')),
      file,
    ).toEqual([])
    if (file === 'openai-phase.sse') expect(server.requests[1].raw).toContain('"commentary"')
  }
})
