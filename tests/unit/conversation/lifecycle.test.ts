import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'

const task = { calls: [{ name: 'task', input: { title: 'Look', prompt: 'Read a' } }] }
const read = (id?) => ({ calls: [{ id, name: 'read_file', input: { path: 'a' } }] })

test('a message or a draft that races with deleting leaves nothing behind', async () => {
  const session = await Session.start()
  await session.turn()
  const { engine, conversation, root, dataDir } = session
  const sent = expect(session.send('Too late')).rejects.toThrow('conversation:missing')
  await engine.delete(conversation.id)
  await sent
  expect(() => engine.conversation(conversation.id)).toThrow('conversation:missing')
  await engine.closeProject(root)
  expect(readdirSync(join(dataDir, 'conversations'))).toEqual([])
  expect(session.model.requests).toHaveLength(1)
})

test('a message that races with quitting starts no turn', async () => {
  const session = await Session.start()
  const sent = expect(session.send('Too late')).rejects.toThrow('conversation:missing')
  await session.engine.dispose()
  await sent
  expect(session.engine.isBusy).toBe(false)
})

test('a conversation goes on after its folder was closed', async () => {
  const session = await Session.start({ files: { a: 'first' } })
  await session.turn()
  await session.engine.closeProject(session.root)
  session.model.will(read())
  await session.turn('Again')
  await session.restart()
  expect(session.entries('result')[0].text).toContain('first')
})

test('a message that has joined the history cannot be withdrawn', async () => {
  const session = await Session.start()
  await session.turn()
  const [{ id }] = session.entries('user')
  expect(() => session.conversation.transcript.withdraw(id)).toThrow('conversation:alreadySent')
})

test('call ids stay unique, in their own form, when a provider counts anew after a compaction', async () => {
  const session = await Session.start({ dialect: 'chat', files: { a: 'a' } })
  const id = 'functions.read_file:0'
  session.model.will(read(id), { text: 'Read' }, { text: 'The summary' }, read(id))
  await session.turn()
  session.conversation.compact()
  await session.finished()
  await session.restart({ dialect: 'chat' })
  await session.turn('Again')
  expect(session.entries('result').map(({ callId }) => callId)).toEqual([
    id,
    'functions.read_file:1',
  ])
})

test('a fork keeps its sub-agents when the original is deleted, and the ledger counts a call once', async () => {
  const session = await Session.start({ files: { a: 'a' } })
  const { engine, conversation, root } = session
  session.model.will(task, read(), { text: 'The report' })
  await session.turn()
  await session.turn('Second')
  const { id } = await engine.fork(conversation.id, session.entries('user')[1].seq)
  const tools = async () => (await engine.ledger(root)).map(({ tool }) => tool).sort()
  expect(await tools()).toEqual(['read_file', 'task'])

  await engine.delete(conversation.id)
  const result = engine
    .conversation(id)
    .branch()
    .find(({ type }) => type === 'result')
  expect(engine.conversation(result.details.childId).branch().at(-1).blocks[0].text).toBe(
    'The report',
  )
  expect(await tools()).toEqual(['read_file', 'task'])
})

test('a sub-agent’s failure reaches the model in words', async () => {
  const session = await Session.start()
  session.model.will(task, { text: '' })
  await session.turn()
  expect(session.model.lastToolResult()).toBe(
    'The sub-agent failed: The model sent an empty reply.',
  )
})

test('an answer about a secret is in the ledger, without the secret', async () => {
  const session = await Session.start({ files: { '.env': 'DB_PASSWORD=k8Vq2mZx7LpR4tNw\n' } })
  session.model.willCall('bash', { command: 'cat .env' })
  await session.send('Go')
  await session.approve()
  expect((await session.approve()).question.kind).toBe('secret')
  await session.finished()
  const [row] = await session.engine.ledger(session.root)
  expect(row.decision).toEqual({
    isAllowed: true,
    by: 'user',
    reason: 'Secret masked: DB_PASSWORD',
  })
  expect(readFileSync(session.logPath, 'utf8')).not.toContain('k8Vq2mZx7LpR4tNw')
})

test('a conversation in a worktree works there alone, and deleting it keeps the work', async () => {
  const session = await Session.start({ files: { a: 'a' } })
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com']
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: session.root })
  git('init', '-q')
  git('add', 'a')
  git('commit', '-qm', 'First')
  const { id, folder } = await session.engine.startInWorktree(session.root)
  session.conversation = session.engine.conversation(id)
  session.model.willCall('write_file', { path: 'b', content: 'b' })
  session.model.willCall('bash', { command: 'git status --short' })
  await session.send('Go')
  await session.approve()
  await session.approve()
  await session.finished()
  expect(session.model.lastToolResult()).toContain('?? b')
  await session.engine.delete(id)
  expect([folder, session.root].map((base) => existsSync(join(base, 'b')))).toEqual([true, false])
})

test('an attached file is scanned for secrets, also after Stop at that question', async () => {
  const line = 'DB_PASSWORD=k8Vq2mZx7LpR4tNw\n'
  const session = await Session.start({ files: { '.env': line } })
  await session.conversation.send({
    text: '',
    files: [{ name: 'copy', base64: Buffer.from(line).toString('base64') }],
  })
  expect((await session.prompt()).question).toMatchObject({ kind: 'secret', source: 'copy' })
  session.conversation.stop()
  await session.finished()
  await session.send('Go on')
  await session.approve()
  await session.finished()
  await session.turn('Again')
  expect(session.lastRequest.raw.match(/DB_PASSWORD=[^_]+/g)).toEqual(['DB_PASSWORD=MASKED'])
})

test('a message keeps its files and its skill when the history is compacted before it', async () => {
  const files = { '.agents/skills/tidy/SKILL.md': '---\ndescription: d\n---\nThe steps' }
  const session = await Session.start({ files })
  session.model.will({ text: 'A long story', usage: { input: 950_000 } }, { text: 'The summary' })
  await session.turn()
  const attached = [{ name: 'a.txt', base64: Buffer.from('The attachment').toString('base64') }]
  await session.conversation.send({ text: '/tidy this', files: attached })
  await session.finished()
  expect(session.lastRequest.raw).toMatch(/The summary.*tidy this.*The attachment.*The steps/)
})
