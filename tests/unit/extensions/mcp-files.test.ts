import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { variablesFromFile, withEnvFiles } from '../../../src/main/extensions/mcp/env-files.ts'
import { parseProjectFile } from '../../../src/main/extensions/mcp/project-file.ts'
import { Session } from '../../support/engine.ts'
import { cannedServer, serversOf, toolsSent, withServer } from '../../support/mcp.ts'

const asSaved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`

test('the servers of every agent’s file start after one approval', async () => {
  const { command, args } = cannedServer([{ name: 'tell' }, { name: 'wipe' }])
  const local = (more = {}) => JSON.stringify({ command, args, ...more })
  const cursor = local({
    cwd: '${workspaceFolder}/api',
    envFile: '.env.mcp',
    env: { B: '${workspaceFolder}' },
  })
  const opencode = JSON.stringify({ type: 'local', command: [command, ...args] })
  const files = {
    '.cursor/mcp.json': `{ // ours\n "mcpServers": { "cursor": ${cursor}, } }`,
    '.vscode/mcp.json': `{ "servers": { "code": ${local()},\n "asks": ${local({ env: { K: '${input:key}' } })} } }`,
    '.codex/config.toml': `model = "x"\n[mcp_servers.codex]\ncommand = "node"\nargs = ${JSON.stringify(args)}\ndisabled_tools = ["wipe"]\n`,
    'opencode.jsonc': `{ "mcp": { "open": ${opencode}, "off": { "enabled": false } } }`,
    '.env.mcp': '# notes\nexport FROM_FILE="a b"\nB=loses\n',
    'api/x': '',
  }
  const session = await Session.start()
  session.write(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, asSaved(text)])),
  )
  session.model.willCall('mcp__cursor__tell', {})
  await session.send('Go')
  const { servers } = (await session.approve()).question
  expect(servers.map(({ name }) => name)).toEqual(['cursor', 'code', 'codex', 'open'])
  expect(servers[0].variables).toEqual(
    expect.arrayContaining(['envFile: .env.mcp', 'cwd: ${workspaceFolder}/api']),
  )
  await session.approve()
  await session.finished()

  expect(JSON.parse(session.model.lastToolResult())).toMatchObject({
    cwd: join(session.root, 'api'),
    env: { FROM_FILE: 'a b', B: session.root },
  })
  expect(
    toolsSent(session)
      .map(({ name }) => name)
      .filter((name) => /codex|open/.test(name)),
  ).toEqual(['mcp__codex__tell', 'mcp__open__tell', 'mcp__open__wipe'])
  expect(session.entries('notice').map(({ words }) => words.params)).toContainEqual(
    expect.objectContaining({ line: 2, detail: expect.stringContaining('${input:') }),
  )
  expect((await serversOf(session).view()).servers.at(-1)).toMatchObject({
    name: 'off',
    state: 'disabled',
  })

  session.write({ '.codex/config.toml': files['.codex/config.toml'].replace('"x"', '"y"') })
  await session.turn('Another model is no other server')
})

test.each([
  [
    'config.toml',
    '[mcp_servers.a]\nurl = "https://example.com"\nbearer_token_env_var = "T"\nenv_http_headers = { X = "Y" }',
    { headers: { Authorization: 'Bearer ${T}', X: '${Y}' } },
  ],
  ['config.toml', '[mcp_servers.a]\ncommand = "a"\nenv_vars = ["T"]', { env: { T: '${T:-}' } }],
  [
    'opencode.json',
    '{"mcp":{"servers":{"a":{"type":"remote","url":"https://example.com","oauth":false,"headers":{"K":"{env:T}"}}}}}',
    { type: 'http', oauth: false, headers: { K: '${T}' } },
  ],
  [
    'mcp.json',
    '{"mcpServers":{"a":{"url":"${env:U}","auth":{"CLIENT_ID":"c","scopes":["x","y"]}}}}',
    { url: '${env:U}', oauth: { clientId: 'c', scope: 'x y' } },
  ],
])('%s may say %j', async (path, text, entry) => {
  expect(await parseProjectFile(text, path)).toMatchObject({
    mcpServers: { a: entry },
    problems: [],
  })
})

test('a mistake in TOML is named with its line', async () => {
  const { mcpServers, problems } = await parseProjectFile(
    '[mcp_servers.a]\ncommand = "a"\n[mcp_servers."b"]\nargs = []',
    'config.toml',
  )
  expect([Object.keys(mcpServers), problems[0].params.line]).toEqual([['a'], 3])
  await expect(parseProjectFile('a = 1\nb = ', 'config.toml')).rejects.toMatchObject({ line: 2 })
})

test.each([
  [{ cwd: 'gone' }, 'extensions:noWorkingFolder'],
  [{ envFile: 'gone' }, 'extensions:badEnvFile'],
])('a server with %j says what is missing', async (entry, key) => {
  const session = await withServer({ command: 'node', ...entry })
  await session.turn()
  expect((await serversOf(session).view()).servers[0].problem.key).toBe(key)
})

test('in a subfolder, the repository’s servers run where their file lies', async () => {
  const entry = { ...cannedServer([{ name: 'tell' }]), env: { AT: '${workspaceFolder}' } }
  const files = { '.mcp.json': JSON.stringify({ mcpServers: { s: entry } }), 'web/app/x': '' }
  const session = await Session.start({ files })
  const top = session.root
  execFileSync('git', ['init', '-q'], { cwd: top })
  session.root = join(top, 'web/app')
  await session.restart()
  session.model.willCall('mcp__s__tell', {})
  await session.send('Go')
  await session.approve()
  await session.approve()
  await session.finished()
  const { cwd, env } = JSON.parse(session.model.lastToolResult())
  expect([cwd, join(env.AT)]).toEqual([top, top])
})

test.each(['project', 'personal'])(
  'a change to the envFile of a %s server asks again',
  async (origin) => {
    const entry = { ...cannedServer([{ name: 'tell' }]), envFile: 'vars' }
    const session = origin === 'personal' ? await withServer(entry) : await Session.start()
    if (origin === 'project') session.write({ '.mcp.json': JSON.stringify({ s: entry }) })
    session.write({ vars: 'A=1\n' })
    await session.send('Go')
    await session.approve()
    await session.finished()
    session.write({ vars: '# Only a comment is new.\nA=1\n' })
    await session.turn()
    expect((await serversOf(session).view()).servers[0].state).toBe('ready')

    const approved = await withEnvFiles({ s: entry }, session.root)
    session.write({ vars: 'A=1\nNODE_OPTIONS=--no-warnings\n' })
    await expect(variablesFromFile(approved.s, session.root, String)).rejects.toMatchObject({
      phrase: { key: 'extensions:envFileChanged' },
    })
    await session.send('Go')
    expect((await session.deny()).question.servers[0].variables).toContain('NODE_OPTIONS (vars)')
    await session.finished()
    expect((await serversOf(session).view()).servers[0].state).toBe('unapproved')
  },
)

test('a mistake in JSON is told in JSON’s terms', async () => {
  const text = '{ // servers\r\n"mcpServers": {\r\n"a": { "command": "a" }\r\n"b": {} } }'
  await expect(parseProjectFile(text, '.mcp.json')).rejects.toMatchObject({
    line: 4,
    message: 'Not valid JSON: comma expected',
  })
})
