import { execFileSync } from 'node:child_process'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { Session } from '../../support/engine.ts'
import { SAMPLES } from '../policy/secret-samples.ts'

const TOKEN = SAMPLES.github[0]
const PASSWORD = 'Tr0ub4dor-9xQ7'
const files = { '.env': `DB_PASSWORD=${PASSWORD}\n` }
const sentBy = ({ model }) => JSON.stringify(model.requests.map(({ body }) => body))

test('a secret in the person’s message is asked about, stays masked after a summary, and can be saved', async () => {
  const session = await Session.start({ files })
  session.model.willSay('Noted.')
  await session.send(`Use ${TOKEN} and ${PASSWORD}.`)
  const { question } = await session.approve()
  expect(question).toMatchObject({ kind: 'secret', origin: 'message', secrets: { length: 2 } })
  await session.finished()
  const [mask] = /MASKED_SECRET_\w{12}/.exec(sentBy(session))

  session.model.willSay('A summary.')
  session.conversation.compact()
  await session.finished()
  session.model.willCall('write_file', { path: '.env.local', content: `T=${mask}` })
  await session.send('Save it')
  await session.approve()
  await session.finished()
  expect(session.read('.env.local')).toBe(`T=${TOKEN}`)
  expect(sentBy(session)).not.toMatch(new RegExp(`${TOKEN}|${PASSWORD}`))
})

test('a message that is denied or stopped at the question is not sent, then or later', async () => {
  const session = await Session.start({ files })
  await session.send(`one ${TOKEN}`)
  await session.deny()
  await session.finished()
  await session.send(`two ${PASSWORD}`)
  await session.prompt()
  session.conversation.stop()
  await session.finished()
  expect(session.model.requests).toEqual([])

  await session.send('three')
  await session.approve()
  await session.finished()
  expect(sentBy(session)).toMatch(/two MASKED_SECRET_.*three/)
  expect(sentBy(session)).not.toMatch(new RegExp(`one gh|${PASSWORD}`))
})

test('a withheld read is marked, and its file does not count as seen', async () => {
  const session = await Session.start({ files })
  session.model.willCall('read_file', { path: '.env' })
  session.model.willCall('write_file', { path: '.env', content: 'PORT=1\n' })
  await session.send('Go')
  await session.deny()
  await session.finished()
  expect(session.entries('result').map(({ outcome }) => outcome)).toEqual(['withheld', 'failed'])
  expect(session.read('.env')).toBe(files['.env'])
})

test('a worktree knows the secrets of its project', async () => {
  const session = await Session.start({ files: { ...files, 'run.log': `login ${PASSWORD}\n` } })
  const identity = ['-c', 'user.name=T', '-c', 'user.email=t@example.com']
  for (const args of [['init'], ['add', 'run.log'], ['commit', '-m', 'First']]) {
    execFileSync('git', [...identity, ...args], { cwd: session.root, stdio: 'pipe' })
  }
  const { id } = await session.engine.startInWorktree(session.root)
  session.conversation = session.engine.conversation(id)
  session.model.willCall('read_file', { path: 'run.log' })
  await session.send('Go')
  await session.approve()
  await session.finished()
  expect(session.model.lastToolResult()).toContain('login MASKED_SECRET_')
})

test('a .env file attached from elsewhere is masked, in UTF-16 too', async () => {
  const session = await Session.start()
  const base64 = iconv.encode('\ufeffWIFI=bluebird\r\nPORT=80', 'utf16le').toString('base64')
  await session.conversation.send({ text: 'See', files: [{ name: 'prod.env', base64 }] })
  await session.approve()
  await session.finished()
  expect(sentBy(session)).toMatch(/WIFI=MASKED_SECRET_.*PORT=80/)
})

test('the prompt names an encoding that is not UTF-8', async () => {
  const session = await Session.start()
  session.model.willCall('write_file', { path: 'a.bat', content: 'echo 完成', encoding: 'gbk' })
  await session.send('Go')
  expect((await session.approve()).question.writes[0].encoding).toBe('gbk')
  await session.finished()
})
