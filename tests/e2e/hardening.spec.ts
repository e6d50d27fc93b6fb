import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test as base } from '../support/app.ts'

const test = base.extend({
  /** A server of the test's own, which the page must never reach. */
  async bystander({}, use) {
    const bystander = { url: '', connections: 0 }
    const server = createServer((_, response) => response.end())
    server.on('connection', () => bystander.connections++)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    bystander.url = `http://127.0.0.1:${server.address().port}/`
    await use(bystander)
    server.close().closeAllConnections()
  },
})

test('the page is sandboxed, and has the bridge and nothing of Node', async ({ app }) => {
  await expect(app.composer).toBeVisible()
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webviewTag: false,
    webSecurity: true,
  })
  expect(
    await app.page.evaluate(() => [
      location.origin,
      typeof require,
      typeof process,
      Object.keys(window.countersign),
    ]),
  ).toEqual(['app://countersign', 'undefined', 'undefined', ['request', 'onEvent']])
})

test('the page has no network, runs no inline script and never leaves the app', async ({
  app,
  bystander,
}) => {
  await expect(app.composer).toBeVisible()
  const outcomes = await app.page.evaluate(async (url) => {
    const ending = (target) =>
      new Promise(
        (resolve) => (target.onerror = target.onload = target.onopen = ({ type }) => resolve(type)),
      )
    document.body.append(
      Object.assign(document.createElement('script'), { text: 'window.ran = true' }),
    )
    return {
      fetch: await fetch(url, { mode: 'no-cors' }).then(
        () => 'load',
        () => 'error',
      ),
      image: await ending(Object.assign(new Image(), { src: url })),
      socket: await ending(new WebSocket(url)),
      popup: window.open(url),
      inline: window.ran ?? false,
      permission: (await navigator.permissions.query({ name: 'geolocation' })).state,
    }
  }, bystander.url)
  expect(outcomes).toEqual({
    fetch: 'error',
    image: 'error',
    socket: 'error',
    popup: null,
    inline: false,
    permission: 'denied',
  })

  const wasRefused = await app.electron.evaluate(
    ({ BrowserWindow }, url) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0]
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented))
        void webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
      }),
    bystander.url,
  )
  expect(wasRefused).toBe(true)
  expect(bystander.connections).toBe(0)
})

test("the page's session serves the bundle and nothing else", async ({ app, bystander }) => {
  await expect(app.composer).toBeVisible()
  const urls = [
    'app://countersign/',
    'app://countersign/..%2Fmain%2Findex.js',
    'app://countersign/../main/index.js',
    'app://other/',
    bystander.url,
  ]
  const statuses = await app.electron.evaluate(({ BrowserWindow }, all) => {
    const { session } = BrowserWindow.getAllWindows()[0].webContents
    return Promise.all(
      all.map((url) =>
        session.fetch(url).then(
          ({ status }) => status,
          () => 'blocked',
        ),
      ),
    )
  }, urls)
  expect(statuses).toEqual([200, 404, 404, 404, 'blocked'])
})

test('requests are checked, and only web links reach the browser', async ({
  app,
  bystander,
  project,
}) => {
  await expect(app.composer).toBeVisible()
  await app.electron.evaluate(({ shell }) => {
    globalThis.opened = []
    shell.openExternal = async (url) => void globalThis.opened.push(url)
  })
  const ask = (name, args) =>
    app.page.evaluate((sent) => window.countersign.request(...sent), [name, args])

  expect(JSON.stringify(await ask('constructor'))).toContain('no request named')
  expect(await ask('desktop:prefer', { zoom: 50 })).toHaveProperty('problem')
  for (const url of [`file://${project.root}`, 'javascript:void 0', 'not a link']) {
    expect(await ask('desktop:open-link', { url })).toMatchObject({
      problem: { key: 'desktop:notWebLink' },
    })
  }
  await ask('desktop:open-link', { url: bystander.url })
  expect(await app.electron.evaluate(() => globalThis.opened)).toEqual([bystander.url])
})

test('Chromium contacts no host of its own accord', async ({ launch, home, model }) => {
  const netLog = join(home, 'net.json')
  const app = await launch({ args: [`--log-net-log=${netLog}`] })
  await app.composer.pressSequentially('misspeled wrds ')
  await app.composer.press('Enter')
  await expect(app.chat).toContainText('done')
  await app.quit()

  const hosts = [
    ...readFileSync(netLog, 'utf8').matchAll(/"url":"(?:http|ws)s?:\/\/([^/"]+)/g),
  ].map((match) => match[1])
  expect(hosts.filter((host) => host !== new URL(model.url).host)).toEqual([])
})
