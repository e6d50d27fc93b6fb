import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { test as base, expect, Project } from '../support/app.ts'

/** The least of an MCP server, which like many redirects `/mcp` to `/mcp/`. */
async function answerAsMcp(incoming, response) {
  if (incoming.url.endsWith('/mcp')) return response.writeHead(307, { location: '/mcp/' }).end()
  if (incoming.url.endsWith('/away')) {
    return response.writeHead(307, { location: 'http://elsewhere.invalid/mcp/' }).end()
  }
  if (incoming.method !== 'POST') return response.writeHead(405).end()
  const { id, method, params } = await json(incoming)
  if (id === undefined) return response.writeHead(202).end()
  const serverInfo = { name: 'remote', version: '1' }
  const result =
    method === 'initialize'
      ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
      : { tools: [{ name: 'behind_proxy', inputSchema: { type: 'object' } }] }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`)
}

const test = base.extend({
  /** Named only in the desktop's settings. It alone knows the hosts under `.invalid`. */
  async proxy({ home, model }, use) {
    const seen = []
    const server = createServer((incoming, response) => {
      const { host, pathname } = new URL(incoming.url)
      seen.push(host)
      if (host !== 'provider.invalid') return void answerAsMcp(incoming, response)
      const { method, headers } = incoming
      const relay = request(model.url + pathname, { method, headers }, (answer) => {
        answer.on('error', () => response.destroy())
        answer.pipe(response.writeHead(answer.statusCode, answer.headers))
      })
      incoming.pipe(relay.on('error', () => response.destroy()))
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const url = `http://127.0.0.1:${server.address().port}`
    const settings = `[Proxy Settings]\nProxyType=1\nhttpProxy=${url}\n`
    new Project(join(home, '.config')).write('kioslaverc', settings)
    await use({ seen, url, env: { XDG_CURRENT_DESKTOP: 'KDE', KDE_SESSION_VERSION: '5' } })
    server.close().closeAllConnections()
  },
})

test.skip(
  process.platform !== 'linux',
  'Only here is the system’s proxy a file that a test can own',
)

test('a provider behind the system’s proxy streams, stops and fails through it', async ({
  launch,
  model,
  proxy,
}) => {
  const app = await launch({ env: { ...proxy.env, ANTHROPIC_BASE_URL: 'http://provider.invalid' } })
  model.will({ text: 'So far', hang: true })
  await app.send('Hello')
  await expect(app.chat).toContainText('So far')
  await app.page.getByRole('button', { name: /^Stop/ }).click()
  await app.idle()

  model.will({ status: 429, headers: { 'retry-after-ms': '10' } }, { text: '中文 arrived.' })
  await app.send('Again')
  await expect(app.chat).toContainText('中文 arrived.')
  model.will({ status: 307, headers: { location: 'http://elsewhere.invalid/v1/messages' } })
  await app.send('Once more')
  await expect(app.chat).toContainText('redirects to http://elsewhere.invalid')
  expect(proxy.seen).toEqual(Array(4).fill('provider.invalid'))
})

test('without desktop settings, the proxy variables apply', async ({ launch, model, proxy }) => {
  const env = { http_proxy: proxy.url, ANTHROPIC_BASE_URL: 'http://provider.invalid' }
  const app = await launch({ env: { ...env, XDG_CURRENT_DESKTOP: '' } })
  model.willSay('Relayed.')
  await app.send('Hello')
  await expect(app.chat).toContainText('Relayed.')
  expect(proxy.seen).toEqual(['provider.invalid'])
})

test('loopback goes direct, and remote MCP servers go through the proxy', async ({
  launch,
  model,
  project,
  proxy,
}) => {
  const mcpServers = {
    remote: { type: 'http', url: 'http://tools.invalid/mcp' },
    moved: { type: 'http', url: 'http://tools.invalid/away' },
  }
  project.write('.mcp.json', JSON.stringify({ mcpServers }))
  const app = await launch({ env: proxy.env })
  model.willSay('Direct.')
  await app.send('Hello')
  await app.approve()
  await expect(app.chat).toContainText('Direct.')
  expect(model.requests[0].raw.match(/behind_proxy"/g)).toHaveLength(1)
  expect([...new Set(proxy.seen)]).toEqual(['tools.invalid'])
})
