import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'

const task = (name) => ({ name: 'task', input: { title: `Make ${name}`, prompt: `write:${name}` } })

/** Plays each sub-agent by what it was asked, since their requests come in any order. */
function child({ messages }) {
  const name = /write:(\w+)/.exec(JSON.stringify(messages[0]))[1]
  if (messages.length > 1) return { text: `Report on ${name}` }
  return { calls: [{ name: 'write_file', input: { path: name, content: name } }] }
}

test('two run at once, ask in the parent’s queue by name, and their changes and cost are the parent’s', async () => {
  const session = await Session.start()
  session.model.will({ calls: [task('a'), task('b')] }, child, child, child, child)
  await session.send('Delegate')
  await session.until(() => session.status.approvals.length === 2)
  expect(session.status.approvals.map(({ asker }) => asker).sort()).toEqual(['Make a', 'Make b'])
  await session.approve()
  await session.approve()
  await session.finished()

  expect(session.model.toolResults().map(({ text }) => text)).toEqual([
    'Report on a',
    'Report on b',
  ])
  expect(session.entries('result').map(({ changes }) => changes[0].files[0].path)).toEqual([
    'a',
    'b',
  ])
  expect(session.status.usage.input).toBe(6 * 1000)
  expect(session.model.requests[1].body.tools.map(({ name }) => name)).not.toContain('task')
  expect(session.engine.list()).toHaveLength(1)
})

test('a sub-agent has no more rights than its parent', async () => {
  const session = await Session.start({ mode: 'plan' })
  session.model.will({ calls: [task('a')] }, child, child)
  await session.turn()
  expect(session.model.toolResults(session.model.requests[2])[0].text).toContain('Refused')
  expect(existsSync(join(session.root, 'a'))).toBe(false)
})

test('Stop ends a sub-agent and takes its question away', async () => {
  const session = await Session.start()
  session.model.will({ calls: [task('a')] }, child)
  await session.send('Delegate')
  await session.prompt()
  session.conversation.stop()
  await session.until(() => session.conversation.activity === 'idle')
  expect(session.entries('result').map(({ outcome }) => outcome)).toEqual(['interrupted'])
  expect(session.engine.isBusy).toBe(false)
})

test('after a crash inside a sub-agent, its call is closed and what it wrote can be undone', async () => {
  const session = await Session.start()
  const second = { calls: [{ name: 'write_file', input: { path: 'b', content: 'b' } }] }
  session.model.will({ calls: [task('a')] }, child, second)
  await session.send('Delegate')
  await session.approve()
  await session.prompt()
  const logs = session.engine.store.all().map(({ logPath }) => [logPath, readFileSync(logPath)])
  await session.restart({ meanwhile: () => logs.forEach((log) => writeFileSync(...log)) })
  const { conversation } = session
  await conversation.settled()

  const [{ outcome, changes }] = session.entries('result')
  expect(outcome).toBe('interrupted')
  await conversation.project.undo.undo(conversation.id, [changes[0].id])
  expect(readdirSync(session.root)).toEqual([])
  await session.turn('go on')
  expect(session.model.lastToolResult()).toContain('outcome is unknown')
})
