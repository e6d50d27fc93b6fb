import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { entryFrom } from '../../../src/main/extensions/mcp/config.ts'
import { Session } from '../../support/engine.ts'
import { isAlive } from '../../support/is-alive.ts'
import { can, needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'

const here = (path) => join(import.meta.dirname, path)
const realServer = (name) =>
  here(`../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)
const node = (...args) => ({ command: 'node', args })
const config = (mcpServers) => ({ '.mcp.json': JSON.stringify({ mcpServers }, null, 2) })
const toolNames = (session) => session.lastRequest.body.tools.map(({ name }) => name)

async function withUnruly() {
  const started = join(tempFolder(), 'started')
  const server = node(here('../../support/unruly-server.mjs'), started)
  return { started, server, session: await Session.start({ files: config({ unruly: server }) }) }
}

test('server-everything: approved once, listed in the first request, asking for each call until Always', async () => {
  vi.stubEnv('GIVEN', 'given-value')
  vi.stubEnv('KEPT_BACK', 'kept-value')
  const everything = { ...node(realServer('everything')), env: { PASSED: '${GIVEN}' } }
  const session = await Session.start({ files: config({ everything }) })
  session.model.willCall('mcp__everything__echo', { message: '你好' })
  session.model.willCall('mcp__everything__echo', { message: 'twice' })
  session.model.willCall('mcp__everything__get-env', {})
  await session.send('Echo')

  const [offer] = (await session.approve()).question.servers
  expect(offer).toMatchObject({
    confinement: 'outside',
    variables: expect.arrayContaining(['PASSED=${GIVEN}']),
  })
  await session.answer(({ suggestions }) => ({
    action: 'approve',
    rules: suggestions.map((match) => ({ decision: 'allow', scope: 'folder', match })),
  }))
  expect((await session.approve()).question.effect.name).toBe('mcp__everything__get-env')
  await session.finished()

  const [first, second, env] = session.model.toolResults().map(({ text }) => text)
  expect([first, second]).toEqual(['Echo: 你好', 'Echo: twice'])
  expect(env).toContain('given-value')
  expect(env).not.toContain('kept-value')
  expect(session.model.requests[0].body.tools).toEqual(session.lastRequest.body.tools)
})

test.each(can('sandbox') ? [false, true] : [false])(
  'server-filesystem’s write is captured for undo (sandbox: %s)',
  async (sandbox) => {
    const session = await Session.start({
      files: config({ files: { ...node(realServer('filesystem'), '.'), sandbox } }),
    })
    session.model.willCall('mcp__files__write_file', {
      path: join(session.root, 'made.txt'),
      content: 'made',
    })
    await session.send('Write')
    await session.approve()
    expect((await session.approve()).question.effect.confinement).toBe(
      sandbox ? 'sandboxed' : 'outside',
    )
    await session.finished()
    expect(session.read('made.txt')).toBe('made')
    expect(session.entries('result')[0].changes[0].files).toMatchObject([
      { path: 'made.txt', kind: 'created' },
    ])
  },
)

test(
  'a server added in Settings is reached over HTTP with its headers',
  needs('socketFiles'),
  async () => {
    const seen = new Set()
    const socketPath = join(tempFolder(), 'mcp.sock')
    const server = spawn('node', [realServer('everything'), 'streamableHttp'], {
      env: { ...process.env, PORT: socketPath },
    })
    const front = createServer((incoming, outgoing) => {
      const { url: path, method, headers } = incoming
      seen.add(headers['x-team'])
      const forwarded = request({ socketPath, path, method, headers }, (answer) => {
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers))
      })
      incoming.pipe(forwarded.on('error', () => outgoing.destroy()))
    })
    onTestFinished(() => {
      server.kill()
      front.close().closeAllConnections()
    })
    await once(front.listen(0, '127.0.0.1'), 'listening')

    const session = await Session.start()
    await session.until(() => existsSync(socketPath))
    const entry = entryFrom(`http://127.0.0.1:${front.address().port}/mcp`, 'X-Team: blue', false)
    await session.conversation.project.extensions.servers.setPersonal('remote', entry)
    session.model.willCall('mcp__remote__echo', { message: 'far' })
    await session.send('Echo')
    expect((await session.approve()).question.effect.confinement).toBe('remote')
    await session.finished()
    expect(session.model.requests[0].raw).toContain('mcp__remote__echo')
    expect(session.model.lastToolResult()).toBe('Echo: far')
    expect([...seen]).toEqual(['blue'])
  },
)

test('nothing starts before the approval, which is needed again only when the file changes', async () => {
  const { session, started, server } = await withUnruly()
  await session.send('One')
  await session.deny()
  await session.finished()
  await session.turn('Two')
  expect(existsSync(started)).toBe(false)

  await session.restart()
  await session.send('Three')
  await session.approve()
  await session.finished()
  await session.restart()
  await session.turn('Four')
  expect(toolNames(session)).toContain('mcp__unruly__hang')

  session.write(config({ unruly: { ...server, env: { MORE: '1' } } }))
  await session.send('Five')
  expect((await session.prompt()).question.kind).toBe('servers')
})

test('a server that crashes, floods or hangs costs one call', async () => {
  const { session } = await withUnruly()
  const oddName = (body) => body.tools.find(({ name }) => name.includes('odd')).name
  session.model.willCall('mcp__unruly__crash', {}).willCall('mcp__unruly__flood', {})
  session.model
    .will((body) => ({ calls: [{ name: oddName(body) }] }))
    .willCall('mcp__unruly__hang', {})
  await session.send('Go')
  for (let prompt = 0; prompt < 5; prompt++) await session.approve()
  await session.until(() => session.status.running.length > 0)
  session.conversation.stop()
  await session.finished()

  const results = session.entries('result')
  expect(results.map(({ outcome }) => outcome)).toEqual(['failed', 'done', 'done', 'interrupted'])
  expect(results[1].text.length).toBeLessThanOrEqual(50_000)
  expect(oddName(session.lastRequest.body)).toMatch(/^[\w-]{1,64}$/)
  const { servers } = await session.conversation.project.extensions.view()
  expect(servers[0].log.length).toBeLessThanOrEqual(16_000)
})

test('plan mode refuses a call that the server says only reads', async () => {
  const { session } = await withUnruly()
  await session.conversation.configure({ mode: 'plan' })
  session.model.willCall('mcp__unruly__crash', {})
  await session.send('Go')
  await session.approve()
  await session.finished()
  expect(session.entries('result')[0].outcome).toBe('refused')
})

test('a server that cannot start, and a broken file, are reported and the turn goes on', async () => {
  const session = await Session.start({
    files: config({ gone: { command: 'no-such-program-here' } }),
  })
  await session.send('Go')
  await session.approve()
  await session.finished()
  session.write({ '.mcp.json': '{\n  "mcpServers": {\n    "a": { "args": [] }\n  }\n}' })
  await session.turn()
  expect(session.notices()).toEqual(['extensions:serverNotReady', 'extensions:badFile'])
  expect(session.entries('notice')[1].words.params.line).toBe(3)
  expect(session.entries('assistant')).toHaveLength(2)
})

/** Never answers, ignores the end of its input and SIGTERM, and has a child that does the same. */
const STUBBORN = `
  const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)"
  const child = require('child_process').spawn(process.execPath, ['-e', stay])
  eval(stay)
  require('fs').writeFileSync('pids', JSON.stringify([process.pid, child.pid]))`

test('a server that hangs at its start is waited for once, and its processes end with the app', async () => {
  const session = await Session.start({ files: config({ stuck: node('-e', STUBBORN) }) })
  const patience = new AbortController()
  const timeout = AbortSignal.timeout.bind(AbortSignal)
  const clock = vi.spyOn(AbortSignal, 'timeout')
  onTestFinished(() => clock.mockRestore())
  clock.mockImplementation((ms) => (ms === 10_000 ? patience.signal : timeout(ms)))
  await session.send('One')
  await session.approve()
  await session.until(() => existsSync(join(session.root, 'pids')) && session.read('pids'))
  clock.mockImplementation((ms) => (ms === 10_000 ? new AbortController().signal : timeout(ms)))
  patience.abort()
  await session.finished()
  await session.turn('Two')
  expect(session.notices()).toEqual(['extensions:serverNotReady'])

  const pids = JSON.parse(session.read('pids'))
  expect(pids.map(isAlive)).toEqual([true, true])
  await session.engine.dispose()
  await session.until(() => !pids.some(isAlive))
})

test('a call that is approved after its server was removed does not start it again', async () => {
  const started = join(tempFolder(), 'started')
  const session = await Session.start()
  const { servers } = session.conversation.project.extensions
  const target = `node "${here('../../support/unruly-server.mjs')}" "${started}"`
  await servers.setPersonal('mine', entryFrom(target, '', false))
  session.model.willCall('mcp__mine__hang', {})
  await session.send('Go')
  await session.prompt()
  await servers.setPersonal('mine')
  await session.approve()
  await session.finished()
  expect(session.model.lastToolResult()).toContain('was removed')
})
