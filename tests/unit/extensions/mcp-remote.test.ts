import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ServerTokens } from '../../../src/main/session/server-tokens.ts'
import { approvedCall, serversOf, withServer } from '../../support/mcp.ts'
import { startRemoteServer } from '../../support/remote-mcp.ts'
import { tempFolder } from '../../support/temp-folder.ts'

async function withRemote(path, options = {}, entry = {}) {
  const remote = await startRemoteServer(options)
  onTestFinished(remote.close)
  return { remote, session: await withServer({ url: remote.origin + path, ...entry }) }
}

const count = (session) => approvedCall(session, 'mcp__s__count')
const viewWhen = (session, state) =>
  session.until(async () =>
    (await serversOf(session).view()).servers.find((one) => one.state === state),
  )

/** `fetch` follows the redirects, as the person's browser would. */
async function signIn(session, allowsPlainText = false) {
  await viewWhen(session, 'signedOut')
  return (await fetch(await serversOf(session).signIn('s', allowsPlainText))).text()
}

test.each([404, 400])(
  'a server that answers %i to a forgotten session gets a new one',
  async (forgottenStatus) => {
    const { remote, session } = await withRemote('/mcp', { forgottenStatus })
    expect(await count(session)).toBe('Call 1')
    remote.sessions.clear()
    expect(await count(session)).toBe('Call 2')
  },
)

test.each(['sse', undefined])(
  'an SSE server of type %s works, and again after its stream ends',
  async (type) => {
    const { remote, session } = await withRemote('/sse', {}, { type })
    expect(await count(session)).toBe('Call 1')
    for (const transport of remote.sessions.values()) await transport.close()
    await viewWhen(session, 'failed')
    expect(await count(session)).toBe('Call 2')
  },
)

test.each(['/mcp', '/sse'])(
  'a sign-in at %s is renewed, and asked for again once revoked',
  async (path) => {
    const { remote, session } = await withRemote(path, { isGuarded: true })
    const { authority } = remote
    await session.turn()
    expect(session.notices()).toEqual(['extensions:serverSignedOut'])
    expect(authority.clientsStore.clients.size).toBe(0)

    expect(await signIn(session)).toContain('You are signed in')
    await viewWhen(session, 'ready')
    expect(await count(session)).toBe('Call 1')
    const [token] = authority.tokens.keys()
    for (const file of [join(session.dataDir, 'mcp-tokens.json'), session.logPath])
      expect(readFileSync(file, 'utf8')).not.toContain(token)

    for (const expected of ['Call 2', 'Call 3']) {
      authority.tokens.clear()
      expect(await count(session)).toBe(expected)
    }
    expect(authority.renewals).toBe(2)

    authority.tokens.clear()
    authority.refreshTokens.clear()
    expect(await count(session)).toContain('needs a sign-in')
    expect(await viewWhen(session, 'signedOut')).toMatchObject({ isSignedIn: false })
  },
)

test('a refusal is shown, a stray visit changes nothing, and a kept sign-in lasts until sign-out', async () => {
  const { remote, session } = await withRemote('/mcp', { isGuarded: true })
  remote.authority.refuses = true
  expect(await signIn(session)).toContain('not signed in')
  expect((await viewWhen(session, 'signedOut')).problem.params.detail).toBe('access_denied')

  remote.authority.refuses = false
  const page = new URL(await serversOf(session).signIn('s', true))
  const stray = await fetch(`${page.searchParams.get('redirect_uri')}?code=x&state=other`)
  expect(stray.status).toBe(404)
  await fetch(page)
  await viewWhen(session, 'ready')

  await session.restart()
  expect(await count(session)).toBe('Call 1')
  await serversOf(session).signOut('s')
  await viewWhen(session, 'signedOut')
  expect(JSON.parse(readFileSync(join(session.dataDir, 'mcp-tokens.json'))).tokens).toEqual({})
})

test('a wrong key in a header is a failure, not a reason to sign in', async () => {
  const { session } = await withRemote(
    '/mcp',
    { isGuarded: true },
    { headers: { Authorization: 'Bearer old' } },
  )
  expect((await viewWhen(session, 'failed')).problem.params.detail).toContain('invalid_token')
})

test('with a keyring, tokens are sealed and outlast the run', () => {
  const flip = (bytes) => Buffer.from(Buffer.from(bytes).map((byte) => byte ^ 0xff))
  const keyring = { isAvailable: () => true, seal: flip, open: (bytes) => flip(bytes).toString() }
  const dataDir = tempFolder()
  new ServerTokens(dataDir, keyring).save('https://example.com/mcp', 'the-token', true)
  expect(readFileSync(join(dataDir, 'mcp-tokens.json'), 'utf8')).not.toMatch(/the-token|example/)
  expect(new ServerTokens(dataDir, keyring).read('https://example.com/mcp')).toBe('the-token')
})
