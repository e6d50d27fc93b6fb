// The same clicks on the same page, through this app's tool and through @playwright/mcp.
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Project } from '../support/app.ts'
import { startSite } from '../support/site.ts'
import { withApp } from './bench-app.ts'
import { CACHE, inNewHome, installOnce, median, Table, times } from './measure.ts'

const PEER = '@playwright/mcp@0.0.88'
const PEER_DIR = join(CACHE, 'playwright-mcp')
const CLICKS = 7

const PAGE = `<!doctype html><title>Shop</title><h1>Shop</h1><p id="cart">Cart: 0</p>
<button id="here">Add here</button><button id="there">Add on the server</button>
<ul>${times(60, (n) => `<li><a href="/item/${n}">Item ${n}</a> costs ${n + 3} euros`).join('')}</ul>
<script>let count = 0
here.onclick = () => (cart.textContent = 'Cart: ' + ++count)
there.onclick = () => fetch('/add').then((answer) => answer.text()).then(here.onclick)</script>`
const BUTTONS = { click: 'Add here', 'click that makes a request': 'Add on the server' }

/** Each click's time and result. */
type Clicks = (name: string) => Promise<{ ms: number; text: string }[]>

async function figuresOf(clicks: Clicks): Promise<Record<string, number>> {
  const figures = {}
  for (const [title, name] of Object.entries(BUTTONS)) {
    const all = await clicks(name)
    figures[`${title} (ms)`] = median(all.map(({ ms }) => ms))
    figures[`${title}: its result (bytes)`] = median(all.map(({ text }) => Buffer.byteLength(text)))
  }
  return figures
}

/** Timed from the model's reply to the next request, so with the gate, the log and the scan. */
const ours = (url: string) =>
  withApp(async (bench) => {
    await bench.launch(new Project(join(bench.home, 'project')).root, ['--mode', 'auto'])
    await Promise.all([bench.stepMs('browser', { action: 'open', url }), bench.app.approve()])
    return figuresOf(async (target) => {
      const step = { calls: [{ name: 'browser', input: { action: 'click', target } }] }
      const all = await bench.stepsMs(times(CLICKS, () => step))
      const results = bench.model.toolResults().slice(-CLICKS)
      if (!results.every(({ text }) => text.includes('+ Cart'))) throw new Error(results[0].text)
      return all.map((ms, at) => ({ ms, text: results[at].text }))
    })
  })

/** Timed at the MCP client. Its result only names a file with the page, which is not counted. */
const theirs = (url: string) =>
  inNewHome(async (home) => {
    const cli = join(PEER_DIR, 'node_modules', '@playwright', 'mcp', 'cli.js')
    const chromium = process.env.CHROMIUM ?? '/usr/bin/chromium'
    const args = [cli, '--headless', '--isolated', '--no-sandbox', '--executable-path', chromium]
    const client = new Client({ name: 'bench', version: '1' })
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd: home, env: { HOME: home } }),
    )
    async function call(name: string, input: object) {
      const start = performance.now()
      const { content, isError } = await client.callTool({ name, arguments: input })
      const text = content.map((part) => part.text).join('\n')
      if (isError) throw new Error(text)
      return { ms: performance.now() - start, text }
    }
    try {
      await call('browser_navigate', { url })
      const page = (await call('browser_snapshot', {})).text
      return await figuresOf(async (name) => {
        const [, target] = new RegExp(`"${name}" \\[ref=(\\w+)`).exec(page)
        const all = []
        while (all.length < CLICKS) all.push(await call('browser_click', { target }))
        return all
      })
    } finally {
      await client.close()
    }
  })

export async function browserRace(runs: number): Promise<Table> {
  installOnce(PEER_DIR, [PEER])
  const site = await startSite({ '/': PAGE, '/add': 'ok', '/favicon.ico': ' ' })
  const table = new Table()
  try {
    for (let run = 0; run < runs; run++) {
      table.add('Countersign', await ours(site.url))
      table.add(PEER, await theirs(site.url))
    }
  } finally {
    site.close()
  }
  return table
}
