import { describe, expect, test } from 'vitest'
import { Session } from '../support/engine.ts'
import { SERVERS } from './servers.ts'
import { ANSWER } from './tiny-model.ts'

const CONTEXT = 12_288

/** The tiny model takes a token for each digit, far more than the app's estimate. */
const digits = (count) => `${'0123456789'.repeat(20)}\n`.repeat(count / 201)

async function connect(server, presetId, context) {
  const baseUrl = `${await SERVERS[server](context)}/v1`
  const files = { 'AGENTS.md': 'Be brief.\n', 'notes.txt': 'oolong\n' }
  const session = await Session.start({ files })
  const { providers } = session.engine.services
  const connection = { presetId, dialect: 'chat', baseUrl }
  providers.save({ ...connection, name: server, model: { id: 'tiny' }, allowsPlainText: false })
  await session.conversation.controls.configure({ model: providers.defaultChoice() })
  // The tiny model sees only the last character, and AGENTS.md follows the first message.
  await session.turn('Hello.')
  return { session, test: () => providers.test(connection, { id: 'tiny' }) }
}

describe.each([
  ['llamacpp', 'llamacpp'],
  ['llamacpp', 'custom'],
  ['ollama', 'ollama'],
  ['ollama', 'custom'],
])('%s, set up as %s', (server, presetId) => {
  test('a tool call, an overflow and a compaction', async () => {
    const { session, test: testConnection } = await connect(server, presetId, CONTEXT)
    const lastReply = () => session.entries('assistant').at(-1).blocks
    expect(await testConnection()).toBeNull()

    await session.turn('What do the notes say?')
    expect(session.entries('result')).toMatchObject([{ text: expect.stringContaining('oolong') }])
    expect(lastReply()).toEqual([{ type: 'text', text: ANSWER }])
    expect(session.status.context.window).toBe(CONTEXT)

    // Each fits alone, and by the app's estimate both do. Only the server knows better.
    const room = CONTEXT - session.status.context.tokens
    const bulk = digits(room * 0.55)
    session.write({ 'notes.txt': bulk })
    await session.turn('And now?')
    expect(session.entries('compaction')).toEqual([])
    expect(session.status.context.tokens).toBeLessThan(CONTEXT * 0.8)
    await session.turn(`Compare them with this: ${bulk}`)
    expect(session.entries('compaction')).toHaveLength(1)

    session.write({ 'notes.txt': 'sencha\n' })
    await session.turn('And what do they say now?')
    expect(session.entries('result')).toHaveLength(3)
    expect(lastReply()).toEqual([{ type: 'text', text: ANSWER }])
    expect(session.notices()).toEqual([])
  })

  test('a context of 4,096 tokens is named as too small', async () => {
    const { session, test: testConnection } = await connect(server, presetId, 4096)
    const problem = { key: `providers:error.smallContext.${server}`, params: { tokens: 4096 } }
    expect(await testConnection()).toEqual({ step: 'reply', problem })
    expect(session.notices()).toEqual([problem.key])
  })
})

test('llama.cpp takes a message of the person’s straight after a result', async () => {
  const { session } = await connect('llamacpp', 'custom', CONTEXT)
  const model = session.conversation.controls.model()
  await session.turn('What do the notes say?')
  const { request } = session.conversation.transcript.history
  const messages = [...request.messages.slice(0, -1), { role: 'user', text: 'Stop there.' }]
  const observer = { onText() {}, onThinking() {}, onCall() {}, onRetry() {} }
  const reply = await model.reply({ ...request, messages }, observer, AbortSignal.timeout(60_000))
  expect(reply).toMatchObject({ stop: 'complete', blocks: [{ text: ANSWER }] })
})
