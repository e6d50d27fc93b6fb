import { join } from 'node:path'
import { PROJECT_ROOT } from '../bench/measure.ts'
import { freePort, greeting, NAMES, publishToNpm, write } from './registries.ts'
import type { Place, Tool } from './trial.ts'

const installed = (path: string) => join(PROJECT_ROOT, 'node_modules', path)
/** The sandbox has a /tmp of its own. If this checkout lies in the real one, only PATH lets it be seen. */
const seeingInstalled = () => ({ PATH: `${process.env.PATH}:${installed('')}` })

function nodeProject({ home, root, site, url }: Place): void {
  publishToNpm(site, url)
  write(home, {
    '.npmrc': `registry=${url}/\naudit=false\nfund=false\nupdate-notifier=false\n`,
    '.yarnrc': `registry "${url}/"\ndisable-self-update-check true\n`,
  })
  write(root, {
    'package.json': {
      name: 'project',
      version: '1.0.0',
      license: 'MIT',
      scripts: { build: 'node greet.cjs >built.txt', test: 'node greet.cjs' },
      dependencies: { alpha: '1.0.0' },
    },
    'greet.cjs': `for (const name in require('./package.json').dependencies) console.log(require(name))`,
  })
}

const manager = (name: string, program: string): Tool => ({
  name,
  needs: [program],
  isQuick: program === 'npm',
  prepare(place) {
    nodeProject(place)
    return {
      install: `${program} install`,
      build: `${program} run build`,
      test: `${program} test`,
      add: (dependency) => `${program} add ${dependency}`,
      // Run by root, Yarn would keep its cache in /usr/local and not in the person's home.
      env: { FAKEROOTKEY: '1' },
    }
  },
})

const VITE_CHECK = `import { createServer } from '${installed('vite/dist/node/index.js')}'
import { readFileSync } from 'node:fs'
const server = await (await createServer()).listen()
for (const name in JSON.parse(readFileSync('package.json')).dependencies) {
  console.log(await (await fetch(server.resolvedUrls.local[0] + 'api/' + name)).text())
}
await server.close()`

const vite: Tool = {
  name: 'Vite with an API proxy',
  needs: ['npm'],
  isQuick: true,
  prepare(place) {
    nodeProject(place)
    write(place.site, Object.fromEntries(NAMES.map((name) => [`api/${name}`, greeting(name)])))
    const api = place.url.replace('127.0.0.1', 'localhost')
    write(place.root, {
      'index.html': `<script type="module">import text from 'alpha'; document.title = text</script>`,
      'vite.config.mjs': `export default { server: { proxy: { '/api': '${api}' } } }`,
      'check.mjs': VITE_CHECK,
    })
    return {
      install: 'npm install',
      build: `node ${installed('vite/bin/vite.js')} build`,
      test: 'node check.mjs',
      env: seeingInstalled(),
      add: (name) => `npm add ${name}`,
    }
  },
}

const playwright: Tool = {
  name: 'Playwright',
  needs: ['npm', 'chromium'],
  async prepare(place) {
    nodeProject(place)
    const port = await freePort(place.site)
    write(place.site, Object.fromEntries(NAMES.map((name) => [`${name}.html`, greeting(name)])))
    write(place.root, {
      'server.cjs': `require('http').createServer((_, response) => response.end()).listen(${port})`,
      'playwright.config.cjs': `exports.webServer = { command: 'node server.cjs', url: 'http://localhost:${port}', timeout: 10000 }`,
      'page.spec.cjs': `const { test, expect } = require('${installed('@playwright/test')}')
        const args = ['--disable-background-networking', '--disable-component-update', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server']
        test.use({ launchOptions: { executablePath: process.env.BROWSER, args } })
        test('pages', async ({ page }) => {
          for (const name in require('./package.json').dependencies) {
            await page.goto('${place.url}/' + name + '.html')
            await expect(page.locator('body')).toHaveText(require(name))
            console.log(require(name))
          }
        })`,
    })
    const test = `BROWSER=$(command -v chromium) node ${installed('@playwright/test/cli.js')} test`
    return {
      install: 'npm install',
      build: test,
      test,
      add: (name) => `npm add ${name}`,
      env: seeingInstalled(),
    }
  },
}

export const javascriptTools = [
  manager('npm', 'npm'),
  manager('pnpm', 'pnpm'),
  manager('Yarn', 'yarn'),
  vite,
  playwright,
]
