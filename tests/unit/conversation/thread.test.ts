import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { tokensOf } from '../../../src/main/log/history.ts'
import { fitted } from '../../../src/main/turn/carry-over.ts'
import { Session } from '../../support/engine.ts'

const call = (name, input) => ({ calls: [{ name, input }] })
const read = (path) => call('read_file', { path })
const NEARLY_FULL = { usage: { input: 29_000 } }

/** The model is given a context of 32,000 tokens and a price, as the person would in Settings. */
async function start(options = {}, facts = {}) {
  const session = await Session.start(options)
  const { providerId, model: id } = session.status.model
  const price = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }
  session.engine.services.providers.saveModel(providerId, {
    id,
    contextWindow: 32_000,
    price,
    ...facts,
  })
  return session
}

async function compact(session, focus?) {
  session.conversation.compact(focus)
  await session.finished()
}

const isSummaryRequest = (body) => JSON.stringify(body).includes('Summarise this conversation')
const replies = (session) => session.entries('assistant').map(({ blocks }) => blocks[0].text)

test('after a summary the app restates the requests, skill, attachment, checklist, processes, directory and files', async () => {
  const skill = '---\nname: deploy\ndescription: Deploys\n---\nAlways deploy on green.\n'
  const session = await start({ files: { '.agents/skills/deploy/SKILL.md': skill, 'pkg/a': '' } })
  session.model.will(
    call('skill', { name: 'deploy' }),
    call('checklist', { items: [{ text: 'Polish the lamp', status: 'doing' }] }),
    call('bash', { command: 'cd pkg; echo x > made.txt' }),
    call('bash', { command: 'sleep 300', background: true }),
  )
  const text = `${'Before. '.repeat(500)}Never touch the kettle.${' After.'.repeat(500)}`
  const files = [{ name: 'spec.txt', base64: btoa('The spec says blue.') }]
  await session.conversation.send({ text, files })
  await session.approve()
  await session.approve()
  await session.finished()
  await session.turn('A second wish')

  for (const summary of ['First summary', 'Second summary']) {
    session.model.willSay(summary)
    await compact(session, 'the lamp')
    expect(session.lastRequest.raw).toContain('what to keep: the lamp')
    await session.turn('Go on')
    for (const kept of [
      summary,
      'Never touch the kettle.',
      'A second wish',
      'The spec says blue.',
      'Always deploy on green.',
      'Polish the lamp',
      'sleep 300',
      JSON.stringify(`directory: ${join(session.root, 'pkg')}`).slice(1, -1),
      'pkg/made.txt',
    ]) {
      expect(session.lastRequest.raw).toContain(kept)
    }
  }
  const sent = session.lastRequest.body.messages
  await session.restart()
  await session.turn('Once more')
  expect(session.lastRequest.body.messages.slice(0, sent.length)).toEqual(sent)
})

test('a request too long to restate is cut, and kept whole in a file', async () => {
  const session = await start()
  const text = `Start. ${'word '.repeat(6000)}Middle. ${'word '.repeat(6000)}End.`
  await session.turn(text)
  await compact(session)
  const { carried } = session.entries('compaction')[0]
  expect(carried).toMatch(/Start\.[^]*left out[^]*End\./)
  expect(readFileSync(/All of it is in (.*)/.exec(carried)[1], 'utf8')).toBe(text)
})

test('whatever their sizes, restated texts fit their room and keep the first and the last', () => {
  const text = fc
    .tuple(fc.constantFrom('a', '中'), fc.nat(3000))
    .map(([letter, count]) => letter.repeat(count))
  fc.assert(
    fc.property(
      fc.array(text, { minLength: 1, maxLength: 60 }),
      fc.integer({ min: 200, max: 9000 }),
      (bodies, room) => {
        const texts = bodies.map((body, index) => `${index}:${body}`)
        const kept = fitted(texts, room)
        expect(tokensOf(kept.join(''))).toBeLessThanOrEqual(room * 1.05)
        expect(kept[0]).toMatch(/^0:/)
        expect(kept.at(-1)).toMatch(new RegExp(`^${texts.length - 1}:`))
      },
    ),
    { seed: 1 },
  )
})

test('old bulky results go in one step before any summary is asked for', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 14 }, (_, n) => [`f${n}`, `file${n} ${'word '.repeat(20)}\n`.repeat(80)]),
  )
  const session = await start({ files, contextLimit: 32_000 })
  session.model.will(...Object.keys(files).map(read))
  await session.turn()
  expect(session.entries('pruned')).toHaveLength(1)
  expect(session.entries('compaction')).toEqual([])
  const results = session.model.toolResults().map(({ text }) => text)
  expect([results[0], results.at(-1)]).toEqual([
    expect.stringContaining('dropped'),
    expect.stringContaining('file13'),
  ])
})

const BROKEN = {
  'cut off': { text: 'Half a summ', stop: 'max_tokens' },
  refused: { stop: 'refusal' },
  rejected: { status: 400, message: 'Content exists risk' },
  empty: { text: ' ' },
}
describe.each(Object.entries(BROKEN))('a summary that is %s', (_, broken) => {
  test('is asked for another way', async () => {
    const session = await start()
    session.model.will({ text: 'A story', ...NEARLY_FULL }, broken, { text: 'A whole summary' })
    await session.turn('First')
    await session.turn('Second')
    expect(session.entries('compaction').map(({ summary }) => summary)).toEqual(['A whole summary'])
  })

  test('every time costs no history, and the turn goes on', async () => {
    const session = await start()
    session.model.will({ text: 'A story', ...NEARLY_FULL }, broken, broken, broken)
    await session.turn('First')
    await session.turn('Second')
    expect(session.notices()).toEqual(['thread:summaryFailed'])
    expect(session.lastRequest.raw).toMatch(/First.*A story.*Second/)
    expect(replies(session)).toEqual(['A story', 'done'])
  })
})

test('when summaries make no room it pauses and says why, and a retry goes on without them', async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`f${n}`, `${n}`]))
  const session = await start({ files })
  const left = Object.keys(files)
  const answer = (body) => ({
    ...(isSummaryRequest(body) || left.length === 0 ? { text: 'Words' } : read(left.pop())),
    ...NEARLY_FULL,
  })
  session.model.will(...Array(90).fill(answer))
  await session.turn()
  expect(session.notices()).toEqual(['thread:contextTooSmall'])
  session.conversation.retry()
  await session.finished()
  expect([left.length, session.entries('compaction').length]).toEqual([0, 2])
})

test('Retry after a failed compaction compacts, and leaves the last reply alone', async () => {
  const session = await start()
  session.model
    .willSay('The reply')
    .will(...Array(3).fill(BROKEN.refused))
    .willSay('The summary')
  await session.turn()
  await compact(session, 'the plan')
  session.conversation.retry()
  await session.finished()
  expect(session.lastRequest.raw).toContain('what to keep: the plan')
  expect(session.entries('compaction')).toMatchObject([{ summary: 'The summary' }])
  expect(replies(session)).toEqual(['The reply'])
})

test('each reply that Retry replaces stays, through a failure and a restart, and can come back', async () => {
  const session = await start()
  session.model.willSay('Version one').willSay('Version two').will({ status: 401 })
  await session.turn()
  for (let retries = 0; retries < 2; retries++) {
    session.conversation.retry()
    await session.finished()
  }
  expect(session.lastRequest.raw).not.toContain('Version')
  await session.restart()
  const [one, two] = session.entries('replaced')
  expect([one, two].map(({ blocks }) => blocks[0].text)).toEqual(['Version one', 'Version two'])

  await session.conversation.restoreReply(two.seq)
  await session.conversation.restoreReply(one.seq)
  expect(session.entries('replaced')).toHaveLength(2)
  await session.turn('Next')
  expect(replies(session)).toEqual(['Version one', 'done'])
  await expect(session.conversation.restoreReply(two.seq)).rejects.toThrow('replyGone')
})

test('a model picked in one conversation changes no other, idle or at work', async () => {
  const session = await start({ dialect: 'chat' })
  const { engine, root, model } = session
  const { providers } = engine.services
  const before = session.status.model
  const other = engine.conversation((await engine.start(root, { isNew: true })).id)
  const pick = (effort) => async () => {
    await other.configure({ model: { ...before, effort } })
    providers.remember({ ...before, effort })
    return { status: 500 }
  }
  model.will(pick('low'), call('glob', { pattern: '*' }))
  await session.turn()
  await pick('high')()
  expect(session.status.model).toEqual(before)
  await session.turn()
  expect(model.requests.map(({ body }) => body.reasoning_effort)).toEqual(Array(4).fill(undefined))
})

test('an image for a model that takes none is known before sending, and noted after', async () => {
  const session = await start({}, { takesImages: false })
  expect(session.status.takesImages).toBe(false)
  await session.conversation.send({
    text: 'Look',
    images: [{ mediaType: 'image/png', base64: 'AAAA' }],
  })
  await session.finished()
  await session.turn('And now')
  expect(session.notices()).toEqual(['thread:imageLeftOut'])
})

describe('with a spending limit', () => {
  const costly = (turn) => ({ ...turn, usage: { input: 20_000, output: 0 } })
  const glob = (n) => costly(call('glob', { pattern: `${n}` }))

  test('the turn asks at each multiple of it, and a denial pauses', async () => {
    const session = await start()
    session.engine.services.spendingLimit.perTurn = 0.03
    session.model.will(...[1, 2, 3, 4, 5].map(glob))
    await session.send('Go')
    expect((await session.approve()).question).toEqual({
      kind: 'spending',
      spent: expect.closeTo(0.04),
      limit: 0.03,
    })
    expect((await session.deny()).question.spent).toBeCloseTo(0.08)
    await session.finished()
    expect([session.model.requests.length, session.notices()]).toEqual([
      4,
      ['thread:spending.paused'],
    ])
    await session.turn('A new turn starts from nothing')
  })

  test('what a sub-agent spends counts', async () => {
    const session = await start()
    session.engine.services.spendingLimit.perTurn = 0.03
    session.model.will(costly(call('task', { title: 'Look', prompt: 'Look' })), glob(1))
    await session.send('Go')
    await session.deny()
    await session.finished()
    expect(session.model.requests).toHaveLength(2)
  })

  test('a model without a price is named once', async () => {
    const session = await start({ dialect: 'chat' }, { price: undefined })
    session.engine.services.spendingLimit.perTurn = 1
    await session.turn()
    await session.turn()
    expect(session.notices()).toEqual(['thread:spending.noPrice'])
  })
})

test('a request that overflows right after a summary is sent again with less restated', async () => {
  const session = await start()
  const overflow = { status: 400, message: 'prompt is too long: 40000 tokens > 32000 maximum' }
  session.model.will({ text: 'Noted' }, overflow, { text: 'The summary' }, overflow)
  await session.turn(`Start. ${'7 '.repeat(6000)}`)
  await session.turn('Second')
  expect(session.notices()).toEqual([])
  const [before, after] = session.model.requests.slice(-2).map(({ raw }) => raw)
  expect(after.length).toBeLessThan(before.length)
  expect(after).toMatch(/The summary.*Start\..*Second/)
})
