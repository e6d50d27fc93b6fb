import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { sendDirect } from '../../../src/main/desktop/http-fetch.ts'
import { Client } from '../../../src/main/model/client.ts'
import { listModels } from '../../../src/main/model/discovery.ts'
import { endpointOf } from '../../../src/main/model/endpoint.ts'
import { RemoteModel } from '../../../src/main/model/remote-model.ts'
import { messages } from '../../support/scripted/messages.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { ask, hi, presetModel, startServer } from './support.ts'

const appFetch = (url, init) =>
  sendDirect({ ...init, url, headers: Object.fromEntries(new Headers(init.headers)) })

const endpointAt = (baseUrl, key = 'own-key') =>
  endpointOf({ presetId: 'custom', dialect: 'messages', baseUrl }, key)

function modelAt(endpoint, fetch, idleMs = 30_000) {
  const target = { providerId: 'p', endpoint, facts: { id: 'm' }, workarounds: new Set() }
  return new RemoteModel(target, fetch, { idleMs, backoffMs: 0 })
}

async function serve(listener) {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

const frames = messages.frames({ text: 'whole', chunk: 2, calls: [], usage: {} }, 'm')

afterEach(() => void vi.unstubAllEnvs())

test.each(['own-key', ''])('with the key "%s", the SDK adds nothing of its own', async (key) => {
  const [server, other] = await Promise.all([startServer(), startServer()])
  const config = tempFolder()
  mkdirSync(join(config, 'configs'))
  mkdirSync(join(config, 'credentials'))
  const profile = { base_url: other.url, authentication: { type: 'user_oauth' } }
  writeFileSync(join(config, 'configs/work.json'), JSON.stringify(profile))
  writeFileSync(join(config, 'credentials/work.json'), '{"access_token":"foreign"}', {
    mode: 0o600,
  })
  const variables = {
    API_KEY: 'foreign',
    AUTH_TOKEN: 'foreign',
    BASE_URL: other.url,
    CONFIG_DIR: config,
    PROFILE: 'work',
    CUSTOM_HEADERS: 'X-Team: foreign\nAuthorization: foreign\nanthropic-beta: foreign\nbad name: x',
    LOG: 'debug',
    OPEN_TELEMETRY_TRACES_CONTENT_MODE: 'content',
  }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`ANTHROPIC_${name}`, value)
  const logs = [vi.spyOn(console, 'debug'), vi.spyOn(console, 'info')]

  expect((await ask(modelAt(endpointAt(server.url, key), appFetch))).stop).toBe('complete')
  const { host: _, connection: __, 'content-length': ___, ...headers } = server.requests[0].headers
  expect(headers).toEqual({
    accept: 'application/json',
    'anthropic-version': '2023-06-01',
    'content-type': 'application/json',
    'user-agent': 'Countersign',
    ...(key && { authorization: `Bearer ${key}`, 'x-api-key': key }),
  })
  expect(other.connections).toBe(0)
  for (const log of logs) expect(log).not.toHaveBeenCalled()
})

test('a turn that is sent again with other messages before it is written anew', async () => {
  const { model, sent } = presetModel('anthropic', 'claude-opus-5-6')
  const [first, second] = ['first', 'second'].map((text) => ({ role: 'user', text }))
  const histories = [[first, hi], [second, hi], [hi], [first, second, hi]]
  for (const history of histories) await ask(model, { messages: history })
  expect(sent.map(({ body }) => body.messages[0].content.map(({ text }) => text))).toEqual(
    histories.map((history) => history.map(({ text }) => text)),
  )
})

describe.each([
  ['the global fetch', fetch],
  ['the app’s fetch', appFetch],
])('Messages over %s', (_, fetch) => {
  test('the SDK makes no attempts of its own', async () => {
    const server = await startServer()
    server.will(...Array(20).fill({ status: 500 }))
    expect((await ask(modelAt(endpointAt(server.url), fetch))).stop).toBe('failed')
    expect(server.requests).toHaveLength(6)
  })

  test('events without names or a closing blank line are read', async () => {
    const server = await startServer()
    const bare = frames.join('').replaceAll(/^event:.*\n/gm, '')
    server.will({ frames: [bare.trimEnd()] })
    const reply = await ask(modelAt(endpointAt(server.url), fetch))
    expect(reply).toMatchObject({ stop: 'complete', blocks: [{ text: 'whole' }] })
  })

  test('a stream that ends, breaks or stalls early is never taken for a reply', async () => {
    const server = await startServer()
    const turn = { text: 'whole', chunk: 2 }
    server.will({ ...turn, hang: 3 }, { ...turn, endAfter: -1 }, { ...turn, cutAfter: 3 }, turn)
    const reply = await ask(modelAt(endpointAt(server.url), fetch, 1000))
    expect(reply).toMatchObject({ stop: 'complete', blocks: [{ text: 'whole' }] })
    expect(server.requests).toHaveLength(4)
  })

  test('a redirect is followed within the origin, and the address keeps its query', async () => {
    const seen = []
    const url = await serve((request, response) => {
      seen.push(request.url)
      if (request.url === '/moved') response.end(frames.join(''))
      else response.writeHead(307, { location: '/moved' }).end()
    })
    expect((await ask(modelAt(endpointAt(`${url}/relay?team=a`), fetch))).stop).toBe('complete')
    expect(seen).toEqual(['/relay/v1/messages?team=a', '/moved'])
  })

  test('a redirect takes no key to another origin', async () => {
    const [server, other] = await Promise.all([startServer(), startServer()])
    server.will({ status: 307, headers: { location: `${other.url}/v1/messages` } })
    const { problem } = await ask(modelAt(endpointAt(server.url), fetch))
    expect(problem.key).toBe('providers:error.redirected')
    expect(other.connections).toBe(0)
  })

  test('a connection that the server drops is replaced at once', async () => {
    let count = 0
    const url = await serve((request, response) =>
      count++ === 0 ? request.socket.destroy() : response.end('{"data":[{"id":"m"}]}'),
    )
    expect(await listModels(new Client(endpointAt(url), fetch))).toMatchObject([{ id: 'm' }])
  })

  test('a refused connection is named by its cause', async () => {
    const server = await startServer()
    await server.close()
    expect((await ask(modelAt(endpointAt(server.url), fetch))).problem).toMatchObject({
      key: 'providers:error.unreachable',
      params: { detail: 'ECONNREFUSED' },
    })
  })

  test('a status that HTTP does not have is a failure', async () => {
    const url = await serve((_request, response) => response.writeHead(999).end())
    expect((await ask(modelAt(endpointAt(url), fetch))).stop).toBe('failed')
  })
})
