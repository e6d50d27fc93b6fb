import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { browser } from '../../../src/main/tools/browser.ts'
import { Session } from '../../support/engine.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const write = (path, content) => ({ name: 'write_file', input: { path, content } })
const edit = (path, old_text, new_text) => ({
  name: 'edit_file',
  input: { path, old_text, new_text },
})
const numbered = (count) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join('')

test('reads and searches in the folder do not ask, and results keep the order of the calls', async () => {
  const session = await Session.start({ files: { 'a.txt': 'alpha\n', 'b.txt': 'beta\n' } })
  session.model.will({
    calls: [
      { name: 'grep', input: { pattern: 'beta' } },
      { name: 'read_file', input: { path: 'a.txt' } },
      { name: 'glob', input: { pattern: 'a.*' } },
    ],
  })
  await session.turn()
  expect(session.model.toolResults().map(({ text }) => text)).toEqual([
    expect.stringContaining('b.txt'),
    expect.stringContaining('alpha'),
    expect.stringContaining('a.txt'),
  ])
})

test.each([
  [{ name: 'teleport', input: {} }, /no tool named teleport.*read_file/],
  [{ name: 'read_file', input: {} }, /Invalid arguments[^]*path/],
  [{ name: 'read_file', input: { file: 'a' } }, /no argument "file".*path, offset/],
  [{ name: 'bash', input: { command: 'ls', cwd: 'a' } }, /no argument "cwd"/],
  [{ name: 'read_file', input: { path: 'a', file_path: 'b' } }, /"path" twice/],
  [{ name: 'read_file', input: { file_path: 'aliased', limit: null } }, /aliased does not exist/],
  [{ name: 'read_file', json: '{"path": a}' }, /not valid JSON/],
  [{ name: 'read_file', input: { path: 'missing.txt' } }, /missing\.txt/],
])('a bad call %j gets an error that says what to fix', async (call, advice) => {
  const session = await Session.start()
  session.model.will({ calls: [call] })
  await session.turn()
  expect(session.model.toolResults()).toEqual([
    expect.objectContaining({ isError: true, text: expect.stringMatching(advice) }),
  ])
})

test('one at a time, each of three writes asks, and a denial carries its reason', async () => {
  const session = await Session.start()
  session.model.will({
    calls: [write('1.txt', 'one'), write('2.txt', 'two'), write('3.txt', 'three')],
  })
  await session.send('Write')
  await session.answer({ action: 'one-by-one' })
  await session.approve()
  await session.deny('use b.txt')
  expect((await session.prompt()).question.writes[0].diff.path).toBe('3.txt')
  expect(existsSync(join(session.root, '3.txt'))).toBe(false)
  await session.approve()
  await session.finished()

  expect(existsSync(join(session.root, '2.txt'))).toBe(false)
  const results = session.model.toolResults()
  expect(results.map(({ isError }) => isError)).toEqual([false, true, false])
  expect(results[1].text).toMatch(/user denied.*use b\.txt/)
})

test('what the person saves while reviewing is not overwritten', async () => {
  const session = await Session.start({ files: { f: 'hello\n' } })
  session.model.will({ calls: [edit('f', 'hello', 'hi')] })
  await session.send('Edit')
  await session.prompt()
  session.write({ f: 'hello, again\n' })
  await session.approve()
  await session.finished()
  expect(session.read('f')).toBe('hello, again\n')
  expect(session.model.toolResults()[0].isError).toBe(true)
})

test('only the accepted hunks are applied, and the model is told which', async () => {
  const before = numbered(40)
  const session = await Session.start({ files: { f: before } })
  session.model.willCall('read_file', { path: 'f' })
  session.model.will({
    calls: [write('f', before.replace('line 2\n', 'TOP\n').replace('line 37\n', 'BOTTOM\n'))],
  })
  await session.send('Edit')
  await session.answer(({ question }) => ({
    action: 'approve',
    writes: [{ callId: question.writes[0].callId, hunks: [1] }],
  }))
  await session.finished()
  expect(session.read('f')).toBe(before.replace('line 37\n', 'BOTTOM\n'))
  expect(session.model.lastToolResult()).toContain('+BOTTOM')
  expect(session.model.lastToolResult()).not.toContain('TOP')
})

test('the person’s own command runs in place of the model’s', async () => {
  const session = await Session.start()
  session.model.willCall('bash', { command: 'echo x > theirs' })
  await session.send('Run')
  await session.approve({ command: 'echo x > mine' })
  await session.finished()
  expect([
    existsSync(join(session.root, 'theirs')),
    existsSync(join(session.root, 'mine')),
  ]).toEqual([false, true])
  expect(session.model.lastToolResult()).toContain('echo x > mine')
})

test('a changeset holds edits that build on each other, and a file can be left out', async () => {
  const session = await Session.start({ files: { f: 'a\n' } })
  session.model.will({
    calls: [edit('f', 'a', 'b'), edit('f', 'b', 'c'), write('g', 'new'), write('h', 'new')],
  })
  await session.send('Edit')
  await session.answer(({ question }) => ({
    action: 'approve',
    writes: [{ callId: question.writes[2].callId, hunks: [] }],
  }))
  await session.finished()
  expect([session.read('f'), existsSync(join(session.root, 'g')), session.read('h')]).toEqual([
    'c\n',
    false,
    'new',
  ])
})

test('a write of a changeset asks again when it is no longer the one that was shown', async () => {
  const session = await Session.start({ files: { f: 'a\nx\n' } })
  session.model.will({ calls: [edit('f', 'a', 'b'), edit('f', 'x', 'y')] })
  await session.send('Edit')
  await session.answer(({ question }) => ({
    action: 'approve',
    writes: [{ callId: question.writes[0].callId, hunks: [] }],
  }))
  expect((await session.approve()).question.writes[0].content).toBe('a\ny\n')
  await session.finished()
  expect(session.read('f')).toBe('a\ny\n')
})

test(
  'a read through a link that leads outside asks, with the resolved path; a write is refused',
  needs('links'),
  async () => {
    const outside = tempFolder({ a: 'private\n' })
    const session = await Session.start()
    symlinkSync(outside, join(session.root, 'out'))
    session.model.will({
      calls: [{ name: 'read_file', input: { path: 'out/a' } }, write('out/new/b', 'x')],
    })
    await session.send('Read')
    expect((await session.deny()).question).toEqual({ kind: 'read', paths: [join(outside, 'a')] })
    await session.finished()
    expect(session.lastRequest.raw).not.toContain('private')
    expect(session.entries('result').map(({ outcome }) => outcome)).toEqual(['denied', 'refused'])
    expect(existsSync(join(outside, 'new'))).toBe(false)
  },
)

test('switching to plan mode while a prompt waits keeps the write from happening', async () => {
  const session = await Session.start()
  session.model.will({ calls: [write('f', 'x')] })
  await session.send('Write')
  await session.prompt()
  await session.conversation.configure({ mode: 'plan' })
  await session.finished()
  expect(existsSync(join(session.root, 'f'))).toBe(false)
  expect(session.lastRequest.raw).toContain('Plan mode is on')
})

test('the ledger names who decided each call', async () => {
  const session = await Session.start({ files: { a: 'a' } })
  session.model.will({
    calls: [{ name: 'read_file', input: { path: 'a' } }, write('b', 'b'), write('c', 'c')],
  })
  await session.send('Go')
  await session.answer({ action: 'one-by-one' })
  await session.deny('no')
  await session.approve()
  await session.finished()
  const rows = (await session.engine.ledger(session.root)).reverse()
  expect(rows.map(({ tool, decision, outcome }) => [tool, decision.by, outcome])).toEqual([
    ['read_file', 'default', 'done'],
    ['write_file', 'user', 'denied'],
    ['write_file', 'user', 'done'],
  ])
})

test('the system prompt and the built-in tools take under 6,000 bytes', async () => {
  const session = await Session.start()
  await session.turn()
  const { system, tools } = session.lastRequest.body
  expect(JSON.stringify(system)).toContain(JSON.stringify(session.root).slice(1, -1))
  // This engine has no browser, so the tool that the desktop adds is counted here.
  expect(tools.map(({ name }) => name)).not.toContain('browser')
  expect(Buffer.byteLength(JSON.stringify([system, tools, browser.spec]))).toBeLessThan(6000)
})

test('a secret where a long result is cut is masked, and no part of it is sent', async () => {
  const secret = `k8Vq2mZx7LpR4tNw${'c3Hj9Ys5Bd6Fg1Ae'.repeat(4)}`
  const session = await Session.start({ files: { '.env': `API_TOKEN=${secret}\n` } })
  session.model.willCall('task', { title: 'Report', prompt: 'Report' })
  session.model.willSay(`${'a '.repeat(12_470)}${secret}${' a'.repeat(20_000)}`)
  await session.send('Go')
  expect((await session.approve()).question.kind).toBe('secret')
  await session.finished()
  expect(session.model.lastToolResult()).not.toContain(secret.slice(0, 8))
})
