import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { foundHandlers } from '../../../src/main/api/found.ts'
import { Session } from '../../support/engine.ts'
import { approvedCall, cannedServer, serversOf, toolsSent } from '../../support/mcp.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const json = (value) =>
  `\ufeff// mine\r\n${JSON.stringify(value, null, 2).replaceAll('\n', '\r\n')}`
const untyped = { key: '', model: '', allowsPlainText: false }

beforeEach(() => {
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, '')
})

async function withHome(filesFor) {
  const session = await Session.start()
  const files = filesFor(session)
  writeFiles(homedir(), files)
  return { session, files, api: foundHandlers(session.engine) }
}

test('providers are offered without their keys, and an imported one answers', async () => {
  vi.stubEnv('RELAY_KEY', 'codex-secret')
  const { session, api } = await withHome(({ model }) => ({
    '.claude/settings.json': json({
      model: 'opus',
      env: {
        ANTHROPIC_BASE_URL: 'https://relay.example/anthropic',
        ANTHROPIC_AUTH_TOKEN: 'claude-secret',
        ANTHROPIC_DEFAULT_OPUS_MODEL: 'glm-5',
        API_TIMEOUT_MS: 3000,
      },
    }),
    '.codex/config.toml': `model = "m"\nmodel_provider = "r"\n[model_providers.r]\nbase_url = "${model.url}/v1"\nenv_key = "RELAY_KEY"\n[model_providers.signed]\nbase_url = "https://signed.example/v1"`,
    '.codex/auth.json': '{"OPENAI_API_KEY":"sign-in-secret"}',
    '.config/opencode/opencode.json': json({
      provider: {
        o: {
          options: { baseURL: 'https://o.example/v1', apiKey: '{env:RELAY_KEY}' },
          models: { q: {} },
        },
      },
    }),
  }))
  const { found, problems } = await api['found:providers']()
  expect(problems).toEqual([])
  expect(found.map(({ name, model, lacks }) => [name, model, lacks])).toEqual([
    ['relay.example', 'glm-5', []],
    ['r', 'm', []],
    ['signed', undefined, ['key', 'model']],
    ['o', 'q', []],
  ])
  expect(JSON.stringify(found)).not.toContain('secret')
  const { providers } = session.engine.services
  expect(providers.list().providers).toHaveLength(1)

  await api['found:import-provider']({ id: found[1].id, ...untyped })
  session.model.key = 'codex-secret'
  await session.conversation.configure({ model: providers.defaultChoice() })
  await session.turn()
  expect(session.entries('assistant')[0].origin).toMatchObject({ dialect: 'responses', model: 'm' })
  expect((await api['found:providers']()).found).toHaveLength(3)
  await expect(api['found:import-provider']({ id: found[2].id, ...untyped })).rejects.toThrow()
})

test('a subscription’s sign-in is not offered, and a bad file is named with its line', async () => {
  const { api } = await withHome(() => ({
    '.claude/settings.json': json({ env: { ANTHROPIC_AUTH_TOKEN: 'sk-ant-oat01-x' } }),
    '.codex/config.toml': 'model = "m"\n[broken',
  }))
  expect(await api['found:providers']()).toMatchObject({
    found: [],
    problems: [{ params: { line: 2 } }],
  })
})

test('personal servers are mentioned once, and run only after their import', async () => {
  const [everywhere, here] = [cannedServer([{ name: 'a' }]), cannedServer([{ name: 'b' }])]
  const { session, api, files } = await withHome(({ root }) => ({
    '.claude.json': JSON.stringify({
      history: 'x'.repeat(500_000),
      mcpServers: { docs: { type: 'stdio', ...everywhere } },
      projects: {
        [root]: { mcpServers: { docs: here } },
        '/other': { mcpServers: { no: { command: 'no' } } },
      },
    }),
    '.cursor/mcp.json': json({ mcpServers: { same: everywhere } }),
  }))
  await session.turn()
  expect(session.notices()).toEqual(['setup:someUnused'])
  expect(toolsSent(session)).toEqual([])
  await session.restart()
  const before = session.notices()
  await session.turn()
  expect(session.notices()).toEqual(before)

  const folder = session.root
  const handlers = foundHandlers(session.engine)
  const { found } = await handlers['found:servers']({ folder })
  expect(found.map(({ name }) => name)).toEqual(['docs', 'docs'])
  for (const { id } of found) await handlers['found:import-server']({ id, folder })
  expect(await approvedCall(session, 'mcp__docs-2__b')).toContain('"name":"b"')
  expect((await api['found:servers']({})).found).toEqual([])
  for (const [name, text] of Object.entries(files))
    expect(readFileSync(join(homedir(), name), 'utf8')).toBe(text)

  session.root = tempFolder()
  await session.restart()
  expect((await serversOf(session).view()).servers.map(({ name }) => name)).toEqual(['docs'])
})
