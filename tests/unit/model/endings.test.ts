import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { endsEarly } from '../../../src/main/model/json.ts'
import { chat } from '../../support/scripted/chat.ts'
import { messages } from '../../support/scripted/messages.ts'
import { responses } from '../../support/scripted/responses.ts'
import { pieces } from '../../support/scripted/stream.ts'
import { ask, chunk, errorOf, presetModel, sse, streamOf } from './support.ts'

const SEEDED = { seed: 20_270_102, numRuns: 100 }

async function outcomeOf(presetId, answer, id = 'any') {
  const { model, sent } = presetModel(presetId, id, { answers: Array(10).fill(answer) })
  return { ...(await ask(model)), attempts: sent.length }
}

test.each([
  [400, 'Prompt exceeds max length', 'overflow', 1],
  [400, "This model's maximum context length is 8192", 'overflow', 1],
  [400, 'Your input exceeds the context window', 'overflow', 1],
  [400, 'Range of input length should be [1, 30720]', 'overflow', 1],
  [400, 'Your request exceeded model token limit', 'overflow', 1],
  [400, 'context window exceeds limit', 'overflow', 1],
  [500, 'the request exceeds the available context size', 'overflow', 1],
  [400, 'Total tokens exceed max message tokens', 'overflow', 1],
  [
    400,
    "This model's maximum prompt length is 131072 but the request contains 537812",
    'overflow',
    1,
  ],
  [
    400,
    "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
    'overflow',
    1,
  ],
  [
    400,
    'litellm.ContextWindowExceededError: Context Window exceeded for given call',
    'overflow',
    1,
  ],
  [400, 'Please reduce the length of the messages or completion.', 'overflow', 1],
  [400, 'The number of tokens to keep is greater than the context length', 'overflow', 1],
  [400, 'The input token count (1196265) exceeds the maximum number allowed', 'overflow', 1],
  [
    400,
    'Prompt contains 9 tokens, too large for model with 8 maximum context length',
    'overflow',
    1,
  ],
  [413, 'Request too large for model on tokens per minute. See the rate limits', 'overflow', 1],
  [400, 'The decoder prompt (length 9) is longer than the maximum model length', 'overflow', 1],
  [400, 'Input length (9 tokens) exceeds the maximum allowed length (8 tokens).', 'overflow', 1],
  [400, 'length of prompt_tokens (9) must be less than max_seq_len (8).', 'overflow', 1],
  [400, 'Prompt 超长', 'overflow', 1],
  [400, "Invalid 'input[2].call_id': string too long. Expected a length of 64", 'rejected', 1],
  [400, 'API key not valid. Please pass a valid API key.', 'unauthorized', 1],
  [500, 'Jinja Exception: no system role', 'rejected', 1],
  [429, 'Rate limit: prompt too long for this minute', 'rateLimit', 9],
  [429, 'enforced_spend_limit_reached', 'billing', 1],
  [402, 'pay', 'billing', 1],
  [403, 'no', 'forbidden', 1],
  [404, 'no such model', 'notFound', 1],
  [408, 'late', 'unavailable', 6],
  [409, 'conflict', 'unavailable', 6],
  [400, 'max_tokens and stream_options are odd', 'rejected', 2],
])('%i "%s" is %s after %i attempts', async (status, message, key, attempts) => {
  expect(await outcomeOf('ollama', errorOf(status, message))).toMatchObject({
    problem: { key: `providers:error.${key}` },
    attempts,
  })
})

const QUOTA = 'You exceeded your current quota, please check your plan and billing details.'

test.each([
  ['qwen', QUOTA, 'rateLimit'],
  ['zai', `${QUOTA} See error-code#token-limit`, 'rateLimit'],
  ['qwen', 'Free allocated quota exceeded.', 'billing'],
  ['openai', QUOTA, 'billing'],
])('insufficient_quota at %s with "%s" is %s', async (presetId, message, key) => {
  const { problem } = await outcomeOf(
    presetId,
    errorOf(429, message, { code: 'insufficient_quota' }),
  )
  expect(problem.key).toBe(`providers:error.${key}`)
})

const rawError = (status, body) => ({ status, body: [Buffer.from(JSON.stringify(body))] })

test('errors in an array, or whose message is an object, are read', async () => {
  const wrapped = await outcomeOf('gemini', rawError(404, [{ error: { message: 'No model' } }]))
  expect(wrapped.problem.params.detail).toBe('No model')
  const nested = await outcomeOf(
    'mistral',
    rawError(422, { message: { detail: [{ msg: 'Odd' }] } }),
  )
  expect(nested.problem.params.detail).toContain('Odd')
})

test('a wait that Gemini names in the body counts', async () => {
  const error = { message: QUOTA, details: [{ retryDelay: '7200s' }] }
  const { problem } = await outcomeOf('gemini', rawError(429, [{ error }]))
  expect(problem).toMatchObject({ key: 'providers:error.longWait', params: { minutes: 120 } })
})

test('an image that fails in mid-stream is left out, and not sent again', async () => {
  const error = { code: 'invalid_image', message: 'Cannot read it.' }
  const failed = streamOf(sse({ type: 'response.failed', response: { error } }))
  const { model, sent } = presetModel('openai', 'any', { answers: Array(9).fill(failed) })
  const images = [{ mediaType: 'image/png', base64: 'AAAA' }]
  await ask(model, { messages: [{ role: 'user', text: 'see', images }] })
  expect(sent.map(({ raw }) => raw.includes('AAAA'))).toEqual([true, false])
})

test.each([
  [{ cost: 0.25 }, 0.25],
  [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
])('a provider that says %o has charged $%f', async (charges, cost) => {
  const usage = { prompt_tokens: 5, completion_tokens: 5, ...charges }
  const answer = streamOf(sse({ ...chunk({ content: 'a' }, 'stop'), usage }))
  expect((await outcomeOf('openrouter', answer, 'openai/gpt-6.2-sol')).usage.cost).toBe(cost)
})

test.each([
  ['eos', 'complete'],
  ['eos_token', 'complete'],
  ['STOP', 'complete'],
  ['max_tokens', 'cut-off'],
  ['RECITATION', 'failed'],
])('a reply that ends for the reason %s is %s', async (reason, stop) => {
  const answer = streamOf(sse(chunk({ content: 'a' }, reason)))
  expect((await outcomeOf('zai', answer)).stop).toBe(stop)
})

test('[DONE] after nothing but thinking is a broken reply', async () => {
  const body = `${sse(chunk({ reasoning: 'so' }))}data: [DONE]\n\n`
  expect((await outcomeOf('zai', streamOf(body))).problem.key).toBe('providers:error.broken')
})

test('thinking between tags is told from the answer however the text is split', async () => {
  const words = fc.string({ unit: fc.constantFrom('a', '<', '</', 'think', '\n', '<think>') })
  const property = fc.asyncProperty(
    words,
    words,
    fc.integer({ min: 1, max: 9 }),
    async (thought, rest, size) => {
      fc.pre(!`${thought}<`.includes('</think>'))
      const [thinking, text] = [`a${thought}`, `a${rest}</think>`]
      const blocksOf = async (whole) => {
        const chunks = pieces(whole, size).map((content) => chunk({ content }))
        return (await outcomeOf('zai', streamOf(sse(...chunks, chunk({}, 'stop'))))).blocks
      }
      expect(await blocksOf(`\n<think>${thinking}</think>\n\n${text}`)).toMatchObject([
        { type: 'thinking', text: thinking },
        { type: 'text', text },
      ])
      expect(await blocksOf(`<thi${text}`)).toEqual([{ type: 'text', text: `<thi${text}` }])
    },
  )
  await fc.assert(property, SEEDED)
})

test('a key that the server quotes is not passed on', async () => {
  const { problem } = await outcomeOf('openai', errorOf(401, 'Bad key sk-secret-key'))
  expect(problem.params.detail).toBe('Bad key …')
})

test('a web page in place of a stream is named as such', async () => {
  const { problem } = await outcomeOf('ollama', streamOf('<html><title>Sign in</title></html>'))
  expect(problem).toMatchObject({ key: 'providers:error.notAnApi', params: { detail: 'Sign in' } })
})

const framed = (dialect, turn) => {
  const usage = { input: 10, output: 20, cacheRead: 300, cacheWrite: 0 }
  const frames = dialect.frames({ chunk: 3, serial: 1, calls: [], usage, ...turn }, 'any')
  return Buffer.concat(frames.map((frame) => Buffer.from(frame)))
}

test.each([
  ['anthropic', 'pause_turn', 'paused', 1],
  ['anthropic', 'model_context_window_exceeded', 'overflow', 1],
  ['anthropic', 'schema_enforcement_failed', 'failed', 2],
  ['anthropic', 'something_new', 'failed', 1],
  ['zai', 'length', 'cut-off', 1],
  ['zai', 'content_filter', 'failed', 1],
  ['zai', 'network_error', 'failed', 4],
  ['zai', null, 'complete', 1],
  ['zai', 'function_call_filter: MALFORMED_FUNCTION_CALL', 'bad-call', 1],
])('%s stopping with %s ends as %s', async (presetId, reason, stop, attempts) => {
  const body = framed(presetId === 'zai' ? chat : messages, { text: 'abc', stop: reason })
  expect(await outcomeOf(presetId, streamOf(body))).toMatchObject({ stop, attempts })
})

test('content that comes in parts is read as text', async () => {
  const body = sse(chunk({ content: [{ type: 'thinking' }, { type: 'text', text: 'a' }] }, 'stop'))
  expect((await outcomeOf('ollama', streamOf(body))).blocks).toEqual([{ type: 'text', text: 'a' }])
})

test('a call never gets an id that the conversation has used', async () => {
  const body = framed(chat, { calls: [{ id: 'call_0', name: 'bash', json: '{}' }] })
  const { model } = presetModel('ollama', 'any', { answers: [streamOf(body)] })
  const { blocks } = await ask(model, { takenCallIds: new Set(['call_0']) })
  expect(blocks[0].id).toMatch(/^call_\w{32}$/)
})

test.each([
  [100_000, 0.01],
  [200_000, 0.1],
])('%i tokens into Haiku cost $%f', async (input, cost) => {
  const usage = { input, output: 0, cacheRead: 0, cacheWrite: 0 }
  const answer = streamOf(framed(messages, { text: 'a', usage }))
  expect((await outcomeOf('anthropic', answer, 'claude-haiku-5-5')).usage.cost).toBeCloseTo(cost)
})

const input = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary', maxDepth: 2 }))

test('every proper beginning of a call’s arguments counts as cut off', () => {
  const property = fc.property(input, (value) => {
    const json = JSON.stringify(value)
    for (let end = 1; end <= json.length; end++) {
      expect(endsEarly(json.slice(0, end)), json.slice(0, end)).toBe(end < json.length)
    }
  })
  fc.assert(property, SEEDED)
})

describe.each([
  ['anthropic', messages],
  ['deepseek', chat],
  ['openai', responses],
])('%s', (presetId, dialect) => {
  const prose = fc.string({ unit: 'binary', minLength: 1 })
  const turns = fc.record({
    thinking: prose,
    text: prose,
    calls: fc
      .array(input, { maxLength: 3 })
      .map((all) =>
        all.map((one, at) => ({ id: `c${at}`, name: 'bash', json: JSON.stringify(one) })),
      ),
  })
  const expectWhole = (reply, { thinking, text, calls }) =>
    expect(reply.blocks).toMatchObject([
      { type: 'thinking', text: thinking },
      { type: 'text', text },
      ...calls.map(({ id, json }) => ({ id, arguments: json })),
    ])

  test('a reply is the same however its bytes are split, with LF or CRLF', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 })
    const property = fc.asyncProperty(turns, sizes, fc.boolean(), async (turn, steps, isCrlf) => {
      const text = framed(dialect, turn).toString()
      const body = Buffer.from(isCrlf ? text.replaceAll('\n', '\r\n') : text)
      const parts = []
      for (let at = 0; at < body.length;) {
        parts.push(body.subarray(at, (at += steps[parts.length % steps.length])))
      }
      const reply = await outcomeOf(presetId, streamOf(...parts))
      expect(reply).toMatchObject({ stop: 'complete', usage: { cacheRead: 300, cost: null } })
      expectWhole(reply, turn)
    })
    await fc.assert(property, SEEDED)
  })

  test('a body that ends at any byte gives the whole reply or a failure', async () => {
    const property = fc.asyncProperty(turns, fc.nat(), async (turn, lost) => {
      const body = framed(dialect, turn)
      const reply = await outcomeOf(presetId, streamOf(body.subarray(0, -(lost % body.length))))
      if (reply.stop === 'complete') expectWhole(reply, turn)
      else expect(reply).toMatchObject({ problem: { key: 'providers:error.broken' }, attempts: 4 })
    })
    await fc.assert(property, SEEDED)
  })
})
