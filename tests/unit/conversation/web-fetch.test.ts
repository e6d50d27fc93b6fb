import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import iconv from 'iconv-lite'
import { expect, onTestFinished, test, vi } from 'vitest'
import { sampleDocument } from '../../support/documents.ts'
import { Session } from '../../support/engine.ts'
import { startSite } from '../../support/site.ts'
import { SAMPLES } from '../policy/secret-samples.ts'

// Every name leads to the test's own server, and never through a proxy.
vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '127.0.0.1', family: 4 }] }))
vi.mock('../../../src/main/shell/login-environment.ts', async (original) => ({
  ...(await original()),
  loginEnvironment: async () => ({ ...process.env, no_proxy: '*' }),
}))

const answers =
  (headers, body, status = 200) =>
  (_, response) =>
    response.writeHead(status, headers).end(body)
const redirect = (location) => answers({ location }, '', 302)
const PROSE =
  'The client opens one connection, and keeps it for as long as there is work to do. '.repeat(6)

async function serve(routes) {
  const site = await startSite(routes)
  onTestFinished(site.close)
  return site
}

/** Fetches with the person's answers in order, and gives the result and what they were asked. */
async function fetchIn(session, input, ...actions) {
  session.model.willCall('web_fetch', input).willSay('Read.')
  await session.send('Read it')
  const asked = []
  for (const action of actions) asked.push((await session.answer({ action })).question)
  await session.finished()
  return { ...session.entries('result').at(-1), asked }
}

test('a page comes as Markdown of its main content, once its whole address is approved', async () => {
  const site = await serve({
    '/guide': `<!doctype html><title>Guide</title><nav><a href="/">Home menu</a></nav><main><h2>Setup</h2><h3>fn <a href="#open">open_all</a>()</h3><p>${PROSE}<a href="api">API</a></p><pre><code class="language-js">a &lt; b\nrun()</code></pre><img src="/pixel.png"><script>track()</script></main>`,
  })
  const session = await Session.start()
  const url = `${site.url}/guide?q=1`
  expect((await fetchIn(session, { url }, 'deny')).outcome).toBe('denied')
  expect(site.connections).toBe(0)

  const { text, asked } = await fetchIn(session, { url }, 'approve')
  expect(asked).toMatchObject([{ kind: 'host', host: '127.0.0.1', url }])
  const plain = text.replace(/^\d+\t/gm, '')
  for (const part of [
    '# Guide',
    '## Setup',
    '### fn open_all()',
    `[API](${site.url}/api)`,
    '```js\na < b\nrun()\n```',
  ])
    expect(plain).toContain(part)
  expect(plain).not.toMatch(/Home menu|track/)
  expect(site.seen).toEqual(['/guide?q=1'])
})

test('a redirect to another host asks again, and one on the same host does not', async () => {
  const other = await serve({ '/end': '<p>Arrived</p>' })
  const site = await serve({ '/a': redirect('/b'), '/b': redirect(`${other.url}/end`) })
  const session = await Session.start()
  const denied = await fetchIn(session, { url: `${site.url}/a` }, 'approve', 'deny')
  expect(denied.asked[1].url).toBe(`${other.url}/end`)
  expect(denied.text).toContain('did not allow')
  expect(other.connections).toBe(0)
  expect((await fetchIn(session, { url: `${site.url}/a` }, 'approve', 'approve')).text).toContain(
    'Arrived',
  )
})

test('a name that leads to this machine is asked about twice', async () => {
  const site = await serve({ '/': 'Private' })
  const url = site.url.replace('127.0.0.1', 'docs.test')
  const { asked, outcome } = await fetchIn(await Session.start(), { url }, 'approve', 'deny')
  expect(asked.map(({ host }) => host)).toEqual(['docs.test', '127.0.0.1'])
  expect([outcome, site.connections]).toEqual(['failed', 0])
})

test('a page is read in the encoding that it declares, and a PDF by its pages', async () => {
  const site = await serve({
    '/header': answers(
      { 'content-type': 'text/html; charset=gb2312' },
      iconv.encode('<p>镕接</p>', 'gbk'),
    ),
    '/meta': answers(
      { 'content-type': 'text/html', 'content-encoding': 'gzip' },
      gzipSync(iconv.encode('<meta charset="big5"><p>說明</p>', 'big5')),
    ),
    '/paper': answers({}, sampleDocument('report.pdf')),
  })
  const session = await Session.start()
  for (const [path, words] of [
    ['header', '镕接'],
    ['meta', '說明'],
    ['paper', 'Page 2 of 3'],
  ])
    expect((await fetchIn(session, { url: `${site.url}/${path}` }, 'approve')).text).toContain(
      words,
    )
})

test('going on with a long page needs no second request or question', async () => {
  const lines = Array.from({ length: 9000 }, (_, index) => `line ${index + 1}`)
  const site = await serve({ '/': answers({ 'content-type': 'text/plain' }, lines.join('\n')) })
  const session = await Session.start()
  const offset = Number(
    /offset=(\d+)/.exec((await fetchIn(session, { url: site.url }, 'approve')).text)[1],
  )
  expect((await fetchIn(session, { url: site.url, offset })).text).toContain(
    `\n${offset}\tline ${offset}\n`,
  )
  expect(site.connections).toBe(1)
})

test('what cannot be read fails with its cause', async () => {
  const session = await Session.start({ files: { 'a.txt': 'local' } })
  const site = await serve({
    '/packed': answers({ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(21e6))),
    '/loop': redirect('/loop'),
    '/file': redirect(pathToFileURL(`${session.root}/a.txt`).href),
  })
  const causes = {
    packed: 'over 20 MB',
    loop: 'more than 10 times',
    file: 'not a whole http',
    gone: 'status 404',
  }
  for (const [path, cause] of Object.entries(causes)) {
    const result = await fetchIn(session, { url: `${site.url}/${path}` }, 'approve')
    expect(result).toMatchObject({ outcome: 'failed', text: expect.stringContaining(cause) })
  }
})

test('Stop ends a fetch that the server never answers', async () => {
  const site = await serve({ '/': () => {} })
  const session = await Session.start()
  session.model.willCall('web_fetch', { url: site.url })
  await session.send('Read it')
  await session.approve()
  await session.until(() => site.seen.length > 0)
  session.conversation.stop()
  await session.finished()
  expect(session.entries('result')[0].outcome).toBe('interrupted')
})

test('a secret on a page is masked, and the mask is never sent', async () => {
  const [token] = SAMPLES.github
  const site = await serve({ '/': `<p>Use ${token} here</p>` })
  const session = await Session.start()
  const { text, asked } = await fetchIn(session, { url: site.url }, 'approve', 'approve')
  expect(asked[1].kind).toBe('secret')
  const [mask] = /MASKED_SECRET_\w{12}/.exec(text)
  expect((await fetchIn(session, { url: `${site.url}/?key=${mask}` })).text).toContain(
    'mask of a secret',
  )
  expect(site.seen).toEqual(['/'])
  expect(session.lastRequest.raw).not.toContain(token.slice(4))
})
