// What a step does beside, or after, its request.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { can } from '../../support/limits.ts'

const COUNT = can('manyFiles') ? 1500 : 100
const MANY_FILES = `node -e "for (let n = 1; n <= ${COUNT}; n++) fs.writeFileSync('file' + n, 'n' + n)"`
const bash = (command) => ({ name: 'bash', input: { command } })
const typesIn = (session) => session.conversation.branch().map(({ type }) => type)

/** The history that a restart builds from the log must be the one that the model was sent. */
async function expectLogToReplay(session) {
  const sent = session.lastRequest.body.messages
  await session.restart()
  await session.turn('Once more')
  expect(session.lastRequest.body.messages.slice(0, sent.length)).toEqual(sent)
}

test('a result is logged with its changes before the reply to it, however quick that is', async () => {
  const session = await Session.start()
  session.model.will({ calls: [bash(MANY_FILES)] }, { text: 'Made them.' })
  await session.send('Go')
  await session.approve()
  await session.finished()
  expect(typesIn(session).slice(-3)).toEqual(['decision', 'result', 'assistant'])
  expect(session.entries('result')[0].changes[0].total).toBe(COUNT)
  await expectLogToReplay(session)
})

test('a message that waited follows the result in the log as it does in the request', async () => {
  const session = await Session.start()
  session.model.will({ calls: [bash(MANY_FILES)] }, { text: 'Made them.' })
  await session.send('Go')
  await session.prompt()
  await session.send('And this')
  await session.approve()
  await session.finished()
  expect(typesIn(session).slice(-3)).toEqual(['result', 'user', 'assistant'])
  await expectLogToReplay(session)
})

test('each call of one reply gets its own changes', async () => {
  const session = await Session.start()
  const write = { name: 'write_file', input: { path: 'last', content: 'x' } }
  session.model.will({ calls: [bash(MANY_FILES), write] })
  await session.send('Go')
  await session.approve()
  await session.approve()
  await session.finished()
  expect(session.entries('result').map(({ changes }) => changes[0].total)).toEqual([COUNT, 1])
})

test('Stop, while the model answers a result that is not logged yet, loses nothing', async () => {
  const session = await Session.start()
  session.model.will({ calls: [bash(MANY_FILES)] }, () => {
    session.conversation.stop()
    return { text: 'Too late.' }
  })
  await session.send('Go')
  await session.approve()
  await session.finished()
  expect(session.entries('result')).toMatchObject([
    { outcome: 'done', changes: [{ total: COUNT }] },
  ])
  expect(existsSync(join(session.root, `file${COUNT}`))).toBe(true)
})
