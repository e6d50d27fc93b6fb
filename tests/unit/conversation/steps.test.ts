// What a step does beside, or after, its request.
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { FLIP_THROUGH_MMAP } from '../undo/harness.ts'

const MANY_FILES = 'for n in {1..1500}; do echo $n > file$n; done'
const bash = (command) => ({ name: 'bash', input: { command } })
const grep = (pattern) => ({ calls: [{ name: 'grep', input: { pattern } }] })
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
  expect(session.entries('result')[0].changes[0].total).toBe(1500)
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
  expect(session.entries('result').map(({ changes }) => changes[0].total)).toEqual([1500, 1])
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
  expect(session.entries('result')).toMatchObject([{ outcome: 'done', changes: [{ total: 1500 }] }])
  expect(existsSync(join(session.root, 'file1500'))).toBe(true)
})

describe.runIf(process.platform === 'linux')(
  'in a large folder, grep finds a write through mmap',
  () => {
    /** Its signatures say that `a` holds "bright". Flipping a bit makes that "cright". */
    async function indexedSession() {
      const files = Object.fromEntries(
        Array.from({ length: 5100 }, (_, n) => [`d${n % 50}/${n}`, '']),
      )
      const session = await Session.start({ files: { ...files, a: 'bright\n' } })
      // A file that has only just changed would be read again anyway.
      await sleep(100)
      session.model.will(grep('bright'))
      return session
    }

    test('by a command', async () => {
      const session = await indexedSession()
      session.model.will({ calls: [bash(`${FLIP_THROUGH_MMAP} a`)] }, grep('cright'))
      await session.send('Go')
      await session.approve()
      await session.finished()
      expect(session.model.lastToolResult()).toBe('a:1:cright')
    })

    test('by the person, between turns', async () => {
      const session = await indexedSession()
      await session.turn()
      execFileSync('bash', ['-c', `${FLIP_THROUGH_MMAP} a`], { cwd: session.root })
      session.model.will(grep('cright'))
      await session.turn()
      expect(session.model.lastToolResult()).toBe('a:1:cright')
    })

    test.each([
      ['still runs', 'sleep 100', true],
      ['has ended', 'true', false],
    ])('by a background process that %s', async (_, ending, isRunning) => {
      const session = await indexedSession()
      const command = `until [ -e go ]; do sleep 0.05; done; ${FLIP_THROUGH_MMAP} a; ${ending}`
      session.model.will(
        { calls: [{ name: 'bash', input: { command, background: true } }] },
        grep('right'),
        async () => {
          session.write({ go: '' })
          await session.until(() => session.read('a') === 'cright\n')
          await session.until(() => session.status.processes[0].isRunning === isRunning)
          return grep('cright')
        },
      )
      await session.send('Go')
      await session.approve()
      await session.finished()
      expect(session.model.lastToolResult()).toBe('a:1:cright')
    })
  },
)
