import { createSocket } from 'node:dgram'
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, isWindows, test as base } from '../support/app.ts'
import { startSite } from '../support/site.ts'

const test = base.extend({
  async serve({}, use) {
    const sites = []
    await use(async (routes) => sites[sites.push(await startSite(routes)) - 1])
    for (const site of sites) site.close()
  },

  /** Starts the app so that clicks and keys on pages do not ask. Windows has no auto mode. */
  launchActing: ({ launch, project }, use) =>
    use(async () => {
      if (!isWindows) return launch({ args: ['--mode', 'auto'] })
      const app = await launch()
      await expect(app.composer).toBeVisible()
      for (const host of ['localhost', 'project-files.localhost']) {
        const rule = { folder: project.root, decision: 'allow', match: { kind: 'page', host } }
        await app.page.evaluate((args) => window.countersign.request('rules:add', args), rule)
      }
      return app
    }),
})

/** Has the model make these calls in one reply, and gives their results. */
async function browse(app, model, ...inputs) {
  let resolve
  const promise = new Promise((done) => (resolve = done))
  const calls = inputs.map((input) => ({ name: input.command ? 'bash' : 'browser', input }))
  model.will(
    { calls },
    () => (resolve(model.toolResults().slice(-calls.length)), { text: 'Seen.' }),
  )
  await app.send('Look')
  const results = await promise
  await app.idle()
  return results.map(({ text }) => text)
}

const FORM = `<title>Sign up</title><h1>注册</h1>
<form><label>Name <input name="who" value="old"></label>
<select aria-label="Plan" name="plan"><option>Free<option>Pro</select><button>Save</button></form>
<p id="out"></p><button onclick="if (confirm('Sure?')) out.textContent = 'Gone'">Delete</button>
<div style="position: relative"><button>Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
<iframe srcdoc="<button onclick='this.textContent = 42'>Inner</button>"></iframe>
<div class="wide" style="width: 600px; height: 2000px"></div><img src="missing.png" alt="">
<script type="module" src="/form.js"></script>`
const FORM_SCRIPT = `document.forms[0].onsubmit = (event) => {
  event.preventDefault()
  const { who, plan } = event.target
  setTimeout(() => { out.textContent = 'Saved ' + who.value + ' on ' + plan.value; missing() }, 200)
}`

test('the agent fills in a page of the project, and each result tells what happened', async ({
  launch,
  model,
  project,
}) => {
  project.write('index.html', FORM)
  project.write('form.js', FORM_SCRIPT)
  const app = await launch()
  const browsing = browse(
    app,
    model,
    { action: 'open', url: 'index.html' },
    { action: 'type', target: 'Name', text: '小明' },
    { action: 'type', target: 'e2', text: 'Pro' },
    { action: 'press', target: 'Name', text: 'Enter' },
    { action: 'click', target: 'Delete' },
    { action: 'click', target: 'Delete' },
    { action: 'click', target: 'Under' },
    { action: 'click', target: 'Inner' },
    { action: 'scroll', text: 'bottom' },
    { action: 'screenshot', width: 'phone' },
  )
  await expect(app.approval).toContainText('textbox "Name"')
  await expect(app.approval).toContainText('小明')
  await app.approval.getByRole('button', { name: /^Always/ }).click()
  await app.approval.getByRole('button', { name: /^Save/ }).click()
  const [opened, typed, , sent, asked, confirmed, covered, framed, scrolled, shot] = await browsing

  expect(opened).toContain('heading "注册"')
  expect(opened).toContain('Failed: GET http://project-files.localhost/missing.png (404)')
  expect(typed).toBe('- textbox "Name" [e1] = old\n+ textbox "Name" [e1] = 小明')
  expect(sent).toContain('+ Saved 小明 on Pro')
  expect(sent).toMatch(/ReferenceError: missing is not defined\n.*form\.js:4/)
  expect(sent).not.toContain('missing.png')
  expect(asked).toContain('answered Cancel')
  expect(confirmed).toContain('+ Gone')
  expect(covered).toContain('covered by div#veil')
  expect(framed).toContain('button "42"')
  expect(scrolled).toMatch(/Scrolled to (\d{4}) of \1px/)
  expect(shot).toMatch(/608px wide in a window of 3\d\dpx; body > div.wide/)
  expect(model.requests.at(-1).raw).toContain('image/png')
})

test('a page reaches no other server unasked, by any route', async ({
  launchActing,
  model,
  serve,
}) => {
  const other = await serve({ '/': 'Other' })
  const site = await serve({
    '/': `<link rel="preconnect" href="${other.url}"><link rel="prefetch" href="${other.url}/prefetch">
      <img src="${other.url}/image"><img src="/away"><iframe src="${other.url}/frame"></iframe>
      <a href="${other.url}/" target="_blank">Popup</a><script>
      fetch('${other.url}/fetch'); navigator.sendBeacon('${other.url}/beacon')
      new WebSocket('ws://${other.host}/socket'); new EventSource('${other.url}/events')
      new Worker('/worker.js'); navigator.serviceWorker.register('/worker.js')
      </script>`,
    '/worker.js': (_, response) =>
      response.setHeader('content-type', 'text/javascript').end(`fetch('${other.url}/worker')`),
    '/away': (_, response) => response.writeHead(302, { location: `${other.url}/` }).end(),
  })
  const app = await launchActing()

  let browsing = browse(
    app,
    model,
    { action: 'open', url: site.url },
    { action: 'click', target: 'Popup' },
  )
  await expect(app.approval).toContainText(site.host)
  expect(site.connections).toBe(0)
  await app.approve()
  await expect(app.approval).toContainText(other.host)
  await app.deny()
  expect((await browsing)[0]).toContain('did not allow the page to reach localhost:')
  expect(other.connections).toBe(0)

  browsing = browse(app, model, { action: 'open', url: `${site.url}/away` })
  await expect(app.approval).toContainText(site.host.split(':')[0])
  while (!(await app.approval.textContent()).includes(other.host)) await app.approve()
  expect(other.connections).toBe(0)
  await app.approve()
  expect((await browsing)[0]).toContain('Other')
})

test('a page has no name looked up, and sends no datagram', async ({
  launch,
  model,
  project,
  home,
  serve,
}) => {
  const other = await serve()
  const { port } = new URL(other.url)
  const datagrams = []
  const udp = createSocket('udp4', (message) => datagrams.push(message)).bind(
    Number(port),
    '127.0.0.1',
  )
  const hints = `<link rel=dns-prefetch href=//hint.probe.localhost:${port}><a href=//link.probe.localhost:${port}>a</a>
    <link rel=preconnect href=//early.probe.localhost:${port}>`
  const urls = `['stun:${other.host}', 'stun:stun.probe.localhost:${port}', 'turn:turn.probe.localhost:${port}?transport=tcp']`
  const call = `<script>const peer = new RTCPeerConnection({ iceServers: [{ urls: ${urls}, username: 'a', credential: 'b' }] })
    peer.createDataChannel(''); peer.setLocalDescription()</script>`
  project.write(
    'index.html',
    `${hints}<iframe sandbox="allow-scripts" srcdoc="${hints}${call}"></iframe>`,
  )
  const netLog = join(home, 'net.json')
  const app = await launch({ args: [`--log-net-log=${netLog}`] })
  const browsing = browse(app, model, { action: 'open', url: 'index.html' })
  await expect(app.approval).toContainText('turn.probe.localhost')
  await app.deny()
  await browsing
  await app.quit()
  udp.close()

  const lookups = readFileSync(netLog, 'utf8')
    .split('\n')
    .filter((line) => line.includes('"dns_query_type"'))
  expect(lookups.filter((line) => line.includes('probe'))).toEqual([])
  expect(lookups).not.toEqual([])
  expect([datagrams.length, other.connections]).toEqual([0, 0])
})

test("a page has no permission, no download, and of the disk only the project's readable files", async ({
  launchActing,
  model,
  project,
  home,
  serve,
}) => {
  const outside = join(home, 'outside.js')
  writeFileSync(outside, 'document.title = "leaked"')
  symlinkSync(outside, project.path('link.js'))
  project.write('.env', 'A=1')
  project.write('own.js', 'document.title = "own"')
  const addresses = [
    'own.js',
    'link.js',
    '.env',
    '..%2Foutside.js',
    pathToFileURL(outside),
    'app://countersign/',
  ]
  project.write(
    'index.html',
    `<body><a href="own.js" download>Get</a><script type="module">
    for (const url of ${JSON.stringify(addresses)})
      document.body.append(' ' + await fetch(url).then(({ status }) => status, () => 'blocked'))
    const { state } = await navigator.permissions.query({ name: 'clipboard-read' })
    document.body.append(' ', [state, typeof require, typeof countersign].join(' '))</script>`,
  )
  const site = await serve({
    '/': '<title>Web</title><script src="http://project-files.localhost/own.js"></script>',
  })
  const app = await launchActing()
  const browsing = browse(
    app,
    model,
    { action: 'open', url: pathToFileURL(project.path('index.html')).href },
    { action: 'click', target: 'Get' },
    { action: 'press', text: 'Control+v' },
    { action: 'open', url: pathToFileURL(outside).href },
    { action: 'open', url: 'app://countersign/' },
    { action: 'open', url: site.url },
  )
  await app.approve()
  const [opened, download, paste, file, own, web] = await browsing
  expect(opened).toContain('200 403 403 403 blocked blocked denied undefined undefined')
  expect(download).toContain('saves no files')
  expect(paste).toContain("clipboard is the user's")
  expect(file).toContain('outside the project')
  expect(own).toContain('cannot be opened')
  expect(web).toContain('Page: Web ')
})

test('a secret on a page is masked, not pictured, and its mask is never typed or sent', async ({
  launchActing,
  model,
  project,
}) => {
  const secret = 'k3J9xQ72mVb8LpZ4wRt6YhN1'
  project.write('.env', `API_TOKEN=${secret}\n`)
  project.write('index.html', `<p>Token: ${secret}</p><input aria-label="Key">`)
  const app = await launchActing()
  const browsing = browse(
    app,
    model,
    { action: 'open', url: 'index.html' },
    { action: 'screenshot' },
  )
  await app.approve()
  const [opened, shot] = await browsing
  const [mask] = /MASKED_SECRET_\w+/.exec(opened)
  expect(shot).toContain('no picture')
  const refusals = await browse(
    app,
    model,
    { action: 'type', target: 'Key', text: mask },
    { action: 'open', url: `index.html?key=${mask}` },
  )
  for (const text of refusals) expect(text).toContain('holds the mask')
  expect(model.requests.at(-1).raw).not.toMatch(new RegExp(`${secret}|image/png`))
})

test("the conversation's own server opens unasked, and a page that hangs or crashes costs only itself", async ({
  launch,
  model,
  project,
}) => {
  test.skip(isWindows, 'Only a sandbox tells which servers are the conversation’s own')
  project.write(
    'server.cjs',
    `const server = require('http').createServer((_, response) => response.setHeader('content-type', 'text/html')
      .end('<button>Spin</button>'))
    server.listen(0, '127.0.0.1', () => console.log('http://localhost:' + server.address().port))`,
  )
  const app = await launch({ args: ['--mode', 'auto'] })
  const [started] = await browse(app, model, { command: 'node server.cjs & sleep 1' })
  const [url] = /http:\/\/localhost:\d+/.exec(started)
  const [opened] = await browse(app, model, { action: 'open', url })
  expect(opened).toContain('button "Spin"')

  const onPage = (script) =>
    app.electron.evaluate(({ webContents }, code) => {
      const page = webContents.getAllWebContents().find((each) => each.isOffscreen())
      if (code) void page.executeJavaScript(code)
      else process.kill(page.getOSProcessId(), 'SIGKILL')
    }, script)
  await onPage('for (;;);')
  expect((await browse(app, model, { action: 'open' }))[0]).toContain('button "Spin"')
  await onPage()
  const [read, again] = await browse(app, model, { action: 'read' }, { action: 'open' })
  expect(read).toContain('The page crashed')
  expect(again).toContain('button "Spin"')
})

test('the person uses the same page in the pane, and picks an element for their message', async ({
  launch,
  model,
  project,
}) => {
  project.write(
    'index.html',
    `<meta name="viewport" content="width=device-width"><style>body { margin: 0 } body > * { display: block; height: 100px; width: 100% }</style>
    <input aria-label="City"><button class="buy" onclick="this.textContent = 'Bought at ' + innerWidth">Buy</button>`,
  )
  const app = await launch()
  await expect(app.composer).toBeVisible()
  await app.menu('toggle-browser')
  const pane = app.page.getByRole('region', { name: 'Browser' })
  await pane.getByRole('button', { name: 'Phone width' }).click()
  await pane.getByRole('textbox', { name: 'Address' }).fill('index.html')
  await app.page.keyboard.press('Enter')
  await expect(pane.getByRole('textbox', { name: 'Address' })).toHaveValue(/localhost\/index.html/)
  await browse(app, model, { action: 'read' })
  async function clickAt(y) {
    const box = await pane.getByRole('img').boundingBox()
    await app.page.mouse.click(box.x + box.width / 2, box.y + (y * box.width) / 390)
  }

  await clickAt(50)
  await app.page.keyboard.type('Ab.x')
  await app.page.keyboard.press('Backspace')
  await app.page.keyboard.insertText('上海')
  await pane.getByRole('button', { name: 'Pick an element' }).click()
  await clickAt(150)
  await pane.getByRole('textbox', { name: 'Comment' }).fill('Make it green')
  expect(await app.violations()).toEqual([])
  await app.page.keyboard.press('Enter')
  await expect(app.composer).toHaveValue(
    /^`body > button.buy` "Buy" on .*Phone width\):\nMake it green$/,
  )

  await clickAt(150)
  const [read] = await browse(app, model, { action: 'read' })
  expect(read).toContain('= Ab.上海')
  expect(read).toContain('button "Bought at 390"')
  expect(model.requests.at(-1).raw).toContain('image/png')

  await pane.getByRole('button', { name: /^Discard/ }).click()
  await expect(pane).toContainText('Enter an address')
})

test('a click is not made on what changed meanwhile, and Stop takes a host question away', async ({
  launch,
  model,
  serve,
}) => {
  let rename
  const other = await serve()
  const site = await serve({
    '/': `<button id="b">Keep</button><script>new EventSource('/name').onmessage = ({ data }) => {
      b.textContent = data; b.onclick = () => fetch('/clicked'); fetch('/renamed') }</script>`,
    '/name': (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n')
      rename = () => response.write('data: Erase\n\n')
    },
  })
  const app = await launch()
  const browsing = browse(
    app,
    model,
    { action: 'open', url: site.url },
    { action: 'click', target: 'Keep' },
  )
  await app.approve()
  await expect(app.approval).toContainText('button "Keep"')
  rename()
  await expect.poll(() => site.seen).toContain('/renamed')
  await app.approve()
  expect((await browsing)[1]).toMatch(/nothing was done.*"Erase"/s)
  expect(site.seen).not.toContain('/clicked')

  model.willCall('browser', { action: 'open', url: other.url })
  await app.send('Next')
  await expect(app.approval).toContainText(other.host)
  await app.menu('stop')
  await expect(app.approval).toHaveCount(0)
  await app.idle()
  expect(other.connections).toBe(0)
})
