import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'

const read = (path) => ({ calls: [{ name: 'read_file', input: { path } }] })
const touch = (name) => ({ name: 'bash', input: { command: `touch ${name}` } })

describe.each(['messages', 'chat'])('in the %s dialect', (dialect) => {
  test('Stop at a prompt answers both calls, and neither runs later', async () => {
    const session = await Session.start({ dialect })
    session.model.will({ calls: [touch('a'), touch('b')] })
    await session.send('Go')
    await session.prompt()
    session.conversation.stop()
    await session.finished()
    await session.restart({ dialect })
    await session.turn('go on')
    expect(session.model.toolResults().map(({ text }) => text)).toEqual([
      expect.stringContaining('Interrupted'),
      expect.stringContaining('Interrupted'),
    ])
    expect(existsSync(join(session.root, 'a'))).toBe(false)
  })

  test('reasoning goes back unchanged, and each request begins with the last, across a restart', async () => {
    const session = await Session.start({ dialect, files: { a: 'a' } })
    session.model.will(
      { thinking: '先读一下', ...read('a') },
      { thinking: 'Read.', text: 'Read it.' },
    )
    await session.turn()
    await session.restart({ dialect })
    await session.turn('Again')
    const bodies = session.model.requests.map(({ body }) => body)
    expect(JSON.stringify(bodies[2].messages)).toContain('先读一下')
    for (const [index, body] of bodies.slice(1).entries()) {
      const before = bodies[index]
      expect(JSON.stringify([body.system, body.tools])).toBe(
        JSON.stringify([before.system, before.tools]),
      )
      expect(JSON.stringify(body.messages.slice(0, before.messages.length))).toBe(
        JSON.stringify(before.messages),
      )
    }
  })

  test('a cut-off call never prompts or runs, and the model is told', async () => {
    const session = await Session.start({ dialect })
    const stop = dialect === 'chat' ? 'stop' : 'max_tokens'
    session.model.will({
      stop,
      calls: [{ name: 'write_file', json: '{"path":"a","content":"hal' }],
    })
    await session.turn()
    expect(session.model.lastToolResult()).toContain('cut off')
    expect(existsSync(join(session.root, 'a'))).toBe(false)
  })

  test('an overflow shrinks the history until it fits, and the turn goes on', async () => {
    const files = Object.fromEntries(
      [0, 1, 2, 3].map((n) => [`f${n}`, `${'word '.repeat(15)}${n}\n`.repeat(n === 3 ? 600 : 60)]),
    )
    const session = await Session.start({ dialect, files, contextLimit: 6000 })
    session.model.will(
      ...Object.keys(files).map(read),
      { text: 'The summary' },
      { text: 'Finished' },
    )
    await session.turn('Read all four')
    expect(session.notices()).toEqual([])
    expect(session.entries('compaction').map(({ summary }) => summary)).toEqual(['The summary'])
    expect(session.entries('assistant').at(-1).blocks[0].text).toBe('Finished')
    expect(session.lastRequest.raw).toMatch(/The summary.*Read all four/)
    expect(session.entries('result')).toHaveLength(4)
  })

  test('blank replies and silent commands leave a valid history', async () => {
    const session = await Session.start({ dialect })
    session.model.will(
      { text: '\n', calls: [{ name: 'bash', input: { command: 'true' } }] },
      { text: '' },
    )
    await session.send('Go')
    await session.approve()
    await session.finished()
    await session.turn('hi')
    expect(session.model.lastToolResult().trim()).not.toBe('')
    expect(session.entries('assistant').at(-1).blocks[0].text).toBe('done')
  })
})

test('a rejected signature costs the thinking, not the conversation', async () => {
  const session = await Session.start()
  session.model.will({ thinking: 'Pondering', text: 'One' })
  session.model.will({
    status: 400,
    message: 'thinking block is bound to a different conversation',
  })
  await session.turn()
  await session.turn('Two')
  await session.restart()
  await session.turn('Three')
  expect(session.notices()).toEqual([])
  expect(session.model.requests.map(({ raw }) => raw.includes('Pondering'))).toEqual([
    false,
    true,
    false,
    false,
  ])
})

test('compaction runs before the context fills, and keeps the request that waits', async () => {
  const session = await Session.start()
  session.model.will({ text: 'A long story', usage: { input: 950_000 } }, { text: 'The summary' })
  await session.turn('First')
  await session.turn('Second')
  expect(session.model.requests[1].body.tool_choice).toEqual({ type: 'none' })
  expect(session.lastRequest.raw).toMatch(/The summary.*Second/)
  expect(session.lastRequest.raw).not.toContain('A long story')
  expect(session.status.context.tokens).toBeLessThan(10_000)
})

test('a message that can never fit is reported, and the next one works', async () => {
  const session = await Session.start({ contextLimit: 4000 })
  await session.turn('word '.repeat(10_000))
  expect(session.notices()).toEqual(['conversation:tooLong'])
  await session.turn('Shorter')
  expect(session.entries('assistant')).toHaveLength(1)
})

test.each([[['a']], [['a', 'b']]])('going round %j pauses the loop', async (paths) => {
  const session = await Session.start({ files: { a: 'a', b: 'b' } })
  for (let step = 0; step < 20; step++) session.model.will(read(paths[step % paths.length]))
  await session.turn()
  expect(session.model.requests).toHaveLength(4 + paths.length)
  expect(session.notices()).toEqual(['conversation:repeating'])
})

test('a damaged log opens with a notice, and what is sent next survives', async () => {
  const session = await Session.start({ files: { a: 'a' } })
  session.model.will(read('a'), { text: 'First answer' })
  await session.turn('First')
  const { logPath } = session
  await session.restart({
    meanwhile() {
      const lines = readFileSync(logPath, 'utf8').split('\n')
      const reply = lines.findIndex((line) => line.includes('"type":"assistant"'))
      writeFileSync(logPath, lines.with(reply, '\0'.repeat(80)).join('\n'))
      appendFileSync(logPath, '{"ro')
    },
  })
  await session.turn('Second')
  await session.restart()
  expect(session.entries('user').map(({ text }) => text)).toEqual(['First', 'Second'])
  expect(session.notices()).toEqual(['conversation:damagedLines'])
  expect(session.lastRequest.raw).toContain('First answer')
})

test('a log from a newer release is refused and left as it is', async () => {
  const session = await Session.start()
  await session.turn()
  const { logPath } = session
  const newer = `${readFileSync(logPath, 'utf8')}{"v":99}\n`
  const { id } = session.conversation
  await session.restart({ meanwhile: () => writeFileSync(logPath, newer) })
  expect(session.notices()).toEqual(['common:newerFormat'])
  expect(() => session.engine.conversation(id)).toThrow('common:newerFormat')
  await session.turn('The folder still works')
  expect(readFileSync(logPath, 'utf8')).toBe(newer)
})

test('a message sent while the agent works joins at the next step', async () => {
  const session = await Session.start()
  session.model.will({ calls: [touch('a')] })
  await session.send('Go')
  await session.prompt()
  await session.send('Also this')
  expect(session.status.queued.map(({ text }) => text)).toEqual(['Also this'])
  await session.approve()
  await session.finished()
  expect(session.model.requests).toHaveLength(2)
  expect(JSON.stringify(session.lastRequest.body.messages.at(-1))).toContain('Also this')
  expect(session.status.queued).toEqual([])
})

test('a wrong key keeps the message, and a retry sends it again', async () => {
  const session = await Session.start()
  session.model.will({ status: 401, message: 'invalid x-api-key' }, { text: 'Hello' })
  await session.turn('My words')
  expect(session.entries('notice')).toEqual([
    expect.objectContaining({ level: 'error', canRetry: true }),
  ])
  session.conversation.retry()
  await session.finished()
  expect(session.lastRequest.raw).toBe(session.model.requests[0].raw)
})

test('a rewind is a branch, and a fork is a copy; both open again', async () => {
  const session = await Session.start()
  for (const text of ['One', 'Two', 'Three']) await session.turn(text)
  const [, two, three] = session.entries('user')
  const fork = await session.engine.fork(session.conversation.id, three.seq)
  expect((await session.conversation.rewind(two.seq)).text).toBe('Two')
  await session.turn('Two again')
  await session.restart()

  expect(session.entries('user').map(({ text }) => text)).toEqual(['One', 'Two again'])
  const copy = session.engine.conversation(fork.id).snapshot()
  expect(copy.entries.filter(({ type }) => type === 'user').map(({ text }) => text)).toEqual([
    'One',
    'Two',
  ])
  expect(copy.draft).toBe('Three')
})

test('search finds Chinese and quoted text, and deleting removes the conversation', async () => {
  const session = await Session.start()
  session.model.willSay('我是小明，来自三年二班。Say "Cheese"')
  await session.turn('Introduce')
  expect(await session.engine.search('三年')).toEqual([
    expect.objectContaining({ excerpt: expect.stringContaining('三年二班') }),
  ])
  expect(await session.engine.search('"cheese" 小明')).toHaveLength(1)
  expect(await session.engine.search('四年')).toEqual([])

  await session.engine.delete(session.conversation.id)
  expect(session.engine.list()).toEqual([])
  expect(existsSync(session.logPath)).toBe(false)
})

test('auto mode does not outlast the run of the app that chose it', async () => {
  const session = await Session.start({ mode: 'auto' })
  await session.turn()
  await session.restart()
  expect(session.status.mode).toBe('ask')
})
