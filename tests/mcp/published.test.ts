// Published MCP servers, too large to keep among the dependencies. They only list their tools.
import { tmpdir } from 'node:os'
import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { npm } from '../../scripts/setup/process.mjs'
import { serversOf, toolsSent, withServer } from '../support/mcp.ts'
import { ScriptedModel } from '../support/scripted-model.ts'

const SERVERS = [
  { name: '@notionhq/notion-mcp-server', version: '2.5.2', main: 'bin/cli.mjs', least: 20 },
  { name: '@playwright/mcp', version: '0.0.88', main: 'cli.js', least: 20 },
  { name: '@zereight/mcp-gitlab', version: '3.5.3', main: 'build/index.js', least: 50 },
]
const env = {
  GITLAB_PERSONAL_ACCESS_TOKEN: 'unused',
  GITLAB_DISABLE_VERSION_CHECK: 'true',
  GITLAB_TOOLSETS: 'all',
}
const silent = { onText() {}, onThinking() {}, onCall() {}, onRetry() {} }
const folder = mkdtempSync(join(tmpdir(), 'countersign-mcp-'))

beforeAll(() => {
  const packages = SERVERS.map(({ name, version }) => `${name}@${version}`)
  npm(['install', '--ignore-scripts', '--prefix', '.', ...packages], { cwd: folder })
})
afterAll(() => rmSync(folder, { recursive: true, force: true }))

test.each(
  SERVERS.flatMap((server) =>
    ['messages', 'chat', 'responses'].map((dialect) => ({ ...server, dialect })),
  ),
)(
  '$name lists its tools, and $dialect takes every schema',
  async ({ name, main, least, dialect }) => {
    const args = [join(folder, 'node_modules', name, main)]
    // Should it ever call GitLab, it meets this test's own server.
    const nowhere = await ScriptedModel.start()
    onTestFinished(() => nowhere.close())
    const entry = { command: 'node', args, env: { ...env, GITLAB_API_URL: nowhere.url } }
    const session = await withServer(entry, dialect)
    await session.turn()
    expect(session.notices()).toEqual([])
    const added = Buffer.byteLength(JSON.stringify(toolsSent(session)))
    const specs = serversOf(session)
      .tools.map(({ spec }) => spec)
      .filter((spec) => spec.name.startsWith('mcp__'))
    expect(specs.length).toBeGreaterThanOrEqual(least)
    console.log(`${name}: ${specs.length} tools add ${added} bytes in ${dialect}`)

    // Also those that a conversation would fetch on demand.
    const { providers } = session.engine.services
    const model = providers.model(providers.defaultChoice())
    for (let start = 0; start < specs.length; start += 100) {
      const tools = specs.slice(start, start + 100)
      const request = { system: '', tools, messages: [{ role: 'user', text: 'Hello' }] }
      expect((await model.reply(request, silent, new AbortController().signal)).stop).toBe(
        'complete',
      )
      expect(toolsSent(session)).toHaveLength(tools.length)
    }
  },
)
