import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { normaliseAddress } from '../../../src/main/model/endpoint.ts'
import { Providers } from '../../../src/main/model/providers.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { ask, startServer } from './support.ts'

const KEY = 'sk-0123456789'
const scramble = (bytes) => Buffer.from(bytes.map((byte) => byte ^ 0x5a))
const working = {
  isAvailable: () => true,
  seal: (text) => scramble(Buffer.from(text)),
  open: (sealed) => scramble(sealed).toString(),
}
const absent = { isAvailable: () => false }

async function setUp(keyring, changes = {}) {
  const server = await startServer({ key: KEY })
  const dataDir = tempFolder()
  const restart = (options?) => new Providers({ dataDir, env: {}, keyring, ...options })
  const providers = restart()
  const draft = {
    presetId: 'custom',
    name: 'Mine',
    dialect: 'chat',
    baseUrl: server.url,
    key: KEY,
    model: { id: 'scripted' },
    allowsPlainText: false,
    ...changes,
  }
  providers.save(draft)
  const choice = providers.defaultChoice()
  const saved = { ...draft, id: choice.providerId, key: '' }
  return { server, providers, restart, choice, saved, file: join(dataDir, 'providers.json') }
}

test('a keyring seals the key, even where plain text was allowed', async () => {
  const { restart, choice, file } = await setUp(working, { allowsPlainText: true })
  expect(readFileSync(file, 'utf8') + JSON.stringify(restart().list())).not.toContain(KEY)
  expect((await ask(restart().model(choice))).stop).toBe('complete')
  expect(() => restart({ keyring: absent }).model(choice)).toThrow('keyNeeded')
})

test('without a keyring the key lasts for one run', async () => {
  const { providers, restart, choice, file } = await setUp(absent)
  expect(readFileSync(file, 'utf8')).not.toContain(KEY)
  expect((await ask(providers.model(choice))).stop).toBe('complete')
  expect(restart().list()).toMatchObject({
    defaultChoice: null,
    providers: [{ keyState: 'missing' }],
  })
})

test('a key in plain text is private to its user, and goes with its provider', async () => {
  const { providers, restart, choice, file } = await setUp(absent, { allowsPlainText: true })
  expect((await ask(restart().model(choice))).stop).toBe('complete')
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o077).toBe(0)
  providers.remove(choice.providerId)
  expect(readFileSync(file, 'utf8')).not.toContain(KEY)
  expect(() => providers.model(choice)).toThrow('providerGone')
})

test('a saved key goes to no other address, by the form or by an edit of the file', async () => {
  const { server, providers, restart, choice, saved, file } = await setUp(working)
  const other = await startServer()
  const moved = { ...saved, baseUrl: other.url }
  expect(() => providers.save(moved)).toThrow('addressChanged')
  await expect(providers.test(moved, saved.model)).rejects.toThrow('addressChanged')
  await expect(providers.listModels(moved)).rejects.toThrow('addressChanged')
  await providers.test(saved, saved.model)
  writeFileSync(file, readFileSync(file, 'utf8').replace(server.url, other.url))
  expect(() => restart().model(choice)).toThrow('keyNeeded')
  expect(other.connections).toBe(0)
})

test.each(['chat', 'messages'])('in %s, custom headers are kept like the key', async (dialect) => {
  const headers = { 'X-Team': 'team-secret' }
  const { server, providers, restart, choice, saved, file } = await setUp(working, {
    dialect,
    headers,
  })
  expect(readFileSync(file, 'utf8') + JSON.stringify(providers.list())).not.toContain('team-secret')
  expect(providers.list().providers[0].headerNames).toEqual(['x-team'])

  const kept = { ...saved, headers: { 'x-team': null, 'X-More': 'more' } }
  providers.save(kept)
  server.will({ status: 403, message: 'team-secret is unknown' })
  expect((await ask(restart().model(choice))).problem.params.detail).toBe('… is unknown')
  expect(server.requests[0].headers).toMatchObject({ 'x-team': 'team-secret', 'x-more': 'more' })

  const other = await startServer()
  const moved = { ...kept, baseUrl: other.url, key: 'new' }
  await expect(providers.listModels(moved)).rejects.toThrow('headersMoved')
  expect(other.connections).toBe(0)

  providers.save({ ...saved, headers: {} })
  await ask(providers.model(choice))
  expect(server.requests[1].headers).not.toHaveProperty('x-team')
})

test.each([
  [{ 'User-Agent': 'another-client/1.0' }, 'ownHeader'],
  [{ Host: 'a.example' }, 'ownHeader'],
  [{ 'two words': 'a' }, 'badHeader'],
  [{ 'X-A': 'a\r\nX-B: b' }, 'badHeader'],
  [{ 'X-A': '团队' }, 'badHeader'],
  [{ 'X-A': '' }, 'badHeader'],
])('the header %o is refused', async (headers, key) => {
  await expect(setUp(working, { headers })).rejects.toThrow(key)
})

const readFile = { name: 'read_file', input: { path: 'notes.txt' } }

test.each([
  ['reply', 'unavailable', [{ status: 503 }]],
  ['call', 'noCall', [{ text: 'I cannot.' }]],
  ['call', 'malformed', [{ calls: [{ name: 'read_file', json: '{path}' }] }]],
  ['result', 'rejected', [{ calls: [readFile] }, { status: 400 }]],
  ['result', 'noAnswer', [{ calls: [readFile] }, {}]],
])('the connection test fails at the %s with %s', async (step, key, turns) => {
  const { server, providers, saved } = await setUp(working)
  server.will(...turns)
  const failure = await providers.test(saved, saved.model)
  expect([failure.step, failure.problem.key.split('.').at(-1)]).toEqual([step, key])
  expect(server.requests).toHaveLength(turns.length)
})

test.each(['chat', 'messages', 'responses'])(
  'the test passes in %s after two requests',
  async (dialect) => {
    const { server, providers, saved } = await setUp(working, { dialect })
    server.will({ thinking: 'so', calls: [readFile] }, { text: 'tea' })
    expect(await providers.test(saved, saved.model)).toBeNull()
    expect([server.requests.length, server.lastToolResult(), server.faults]).toEqual([2, 'tea', []])
  },
)

test('a redirect within the origin is followed', async () => {
  const { server, providers, choice } = await setUp(working)
  server.will({ status: 308, headers: { location: '/v2/chat/completions' } })
  expect((await ask(providers.model(choice))).stop).toBe('complete')
  expect(server.requests.at(-1).path).toBe('/v2/chat/completions')
})

test.each(['{"v":3}', '{"v":1,"provi'])('%s is reported and left untouched', async (content) => {
  const { restart, saved, file } = await setUp(working)
  writeFileSync(file, content)
  expect(restart().list().problem.params.path).toBe(file)
  expect(() => restart().save({ ...saved, key: KEY })).toThrow('common:')
  expect(readFileSync(file, 'utf8')).toBe(content)
})

test('an edited price applies at once, and a reset brings back the built-in one', async () => {
  const id = 'claude-opus-5-6'
  const { providers, choice, server } = await setUp(working, { model: { id } })
  server.will({ text: 'a', usage: { input: 1_000_000, output: 0 } })
  providers.saveModel(choice.providerId, { id, price: { input: 7, output: 9 } })
  expect((await ask(providers.model(choice))).usage.cost).toBe(7)
  providers.saveModel(choice.providerId, { id: 'another' })
  providers.resetModel(choice.providerId, id)
  server.will({ text: 'a', usage: { input: 1_000_000, output: 0 } })
  expect((await ask(providers.model(choice))).usage.cost).toBe(4)
})

test('a listing brings a model’s limits and prices', async () => {
  const { providers, saved, server } = await setUp(working)
  const pricing = { prompt: '0.0000003', completion: '0.000002' }
  server.models = [
    { id: 'a', context_length: 9000, pricing },
    { id: 'b', pricing: { prompt: '-1', completion: '-1' } },
  ]
  expect(await providers.listModels(saved)).toEqual([
    { id: 'a', contextWindow: 9000, price: { input: 0.3, output: 2 } },
    { id: 'b' },
  ])
})

test.each([
  [{ ANTHROPIC_API_KEY: 'k' }, 'messages', 'claude-sonnet-5-6'],
  [{ OPENAI_API_KEY: 'k' }, 'responses', 'gpt-6.2-sol'],
  [{ OPENAI_API_KEY: 'k', OPENAI_BASE_URL: 'https://api.deepseek.com' }, 'chat', 'deepseek-flash'],
  [{ ANTHROPIC_API_KEY: 'k', OPENAI_BASE_URL: 'http://localhost', OPENAI_MODEL: 'm' }, 'chat', 'm'],
])('the environment %o means %s and %s', (env, dialect, model) => {
  const providers = new Providers({ dataDir: tempFolder(), env, keyring: absent })
  expect(providers.model(providers.defaultChoice()).origin).toMatchObject({ dialect, model })
})

test.each([
  [' https://a.example/v1/chat/completions/ ', 'chat', 'https://a.example/v1'],
  ['https://a.example/v1/', 'messages', 'https://a.example'],
  ['https://a.example/x/v1/messages?v=2', 'messages', 'https://a.example/x?v=2'],
])('the pasted address %s is understood', (address, dialect, base) => {
  expect(normaliseAddress(address, dialect)).toBe(base)
})

test.each(['file:///tmp', 'localhost:8080', 'https://me:pw@a.example'])('%s is refused', (text) => {
  expect(() => normaliseAddress(text, 'chat')).toThrow(/Address/)
})
