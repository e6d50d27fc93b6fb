import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { listPackage } from '@electron/asar'
import { appEnvironment, expect, projectRoot } from '../support/app.ts'
import { readEveryKind } from '../support/read-documents.ts'
import {
  asOrdinaryUser,
  isLinux,
  isRoot,
  isWindowSandboxed,
  passCheck,
  sh,
  skipIf,
  test,
  workAndUndo,
} from './installed-app.ts'

const { version } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'))
const INSTALLED = ['/opt/Countersign', '/usr/bin/countersign', '/etc/apparmor.d/countersign']

let output
const installer = (ending) =>
  join(
    output,
    readdirSync(output).find((name) => name.endsWith(ending)),
  )

test.beforeAll(async () => {
  skipIf(!isLinux, 'the .deb and the portable archive are built on Linux.')
  test.setTimeout(600_000)
  output = mkdtempSync(join(tmpdir(), 'countersign-installers-'))
  // Compressing the .deb would take longer than all the rest.
  const env = { ...process.env, DPKG_DEB_COMPRESSOR_TYPE: 'none' }
  await sh(['npm', 'run', 'package', '--', output], { cwd: projectRoot, env })
})

test.afterAll(() => output && rmSync(output, { recursive: true }))

test('the .deb installs, works for an ordinary user, and leaves their data when removed', async ({
  start,
  home,
  model,
  project,
}) => {
  skipIf(!isRoot || !existsSync('/usr/bin/dpkg'), 'installing the .deb takes root and dpkg.')
  const isKnown = spawnSync('dpkg', ['--status', 'countersign']).status === 0
  skipIf(isKnown || INSTALLED.some(existsSync), 'a Countersign is installed here already.')

  const dataDir = join(home, '.config', 'Countersign')
  const stored = () => readdirSync(join(dataDir, 'conversations'), { recursive: true })
  let before
  try {
    await sh(['dpkg', '--install', installer('.deb')])
    expect(statSync('/opt/Countersign/chrome-sandbox')).toMatchObject({ uid: 0, mode: 0o104755 })
    expect(existsSync('/usr/share/applications/countersign.desktop')).toBe(true)

    const { app, browser, stop } = await start('/usr/bin/countersign', asOrdinaryUser(home))
    expect(await isWindowSandboxed(browser)).toBe(true)
    await workAndUndo({ app, model, project })
    expect(await stop()).toBe(0)
    before = stored()
  } finally {
    await sh(['dpkg', '--purge', 'countersign'])
  }
  expect(INSTALLED.filter(existsSync)).toEqual([])
  expect(before).not.toEqual([])
  expect(stored()).toEqual(before)
})

test('the portable archive runs from any folder, fused, and holds only what runs', async ({
  home,
  display,
}) => {
  await sh(
    ['tar', '-xf', installer('.tar.gz'), '--one-top-level=我的 应用', '--strip-components=1'],
    { cwd: home },
  )
  const app = join(home, '我的 应用')

  // Without the fuse this variable would turn it into Node, which has a version of its own.
  const env = { ...appEnvironment(home), DISPLAY: display, ELECTRON_RUN_AS_NODE: '1' }
  const command = [join(app, 'bin', 'countersign'), '--no-sandbox', '--version']
  expect(await sh(command, { env })).toBe(`${version}\n`)
  await passCheck(command[0], home)

  const files = [
    ...readdirSync(app, { recursive: true }),
    ...listPackage(join(app, 'resources', 'app.asar'), { isPack: false }),
  ]
  const libraries = files.flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? [])
  expect(new Set(libraries)).toEqual(new Set(['node-pty', '@vscode']))
  expect(files.filter((path) => /\.(map|pdb|ts)$|prebuilds|default_app/.test(path))).toEqual([])
  expect(readdirSync(join(app, 'locales'))).toEqual([
    'en-GB.pak',
    'en-US.pak',
    'zh-CN.pak',
    'zh-TW.pak',
  ])

  const licence = (name) => readFileSync(join(app, 'resources', 'licenses', name), 'utf8')
  expect(licence('LICENSE.txt')).toContain('Countersign')
  expect(licence('LICENSE.electron.txt')).toContain('Electron')
  expect(licence('LICENSES.chromium.html')).toContain('Chromium')
  // One each from the main process, the window, a worker, a .wasm file and outside the bundles.
  for (const library of [
    'zod',
    'react',
    'ignore',
    'tree-sitter-bash',
    'node-pty',
    '@vscode/ripgrep',
  ]) {
    expect(licence('THIRD-PARTY-NOTICES.txt')).toMatch(new RegExp(`^${library} \\d`, 'm'))
  }
})

test('documents and web pages are read by libraries within the archive', async ({
  start,
  home,
  model,
  project,
}) => {
  await sh(['tar', '-xf', installer('.tar.gz'), '--one-top-level=app', '--strip-components=1'], {
    cwd: home,
  })
  const { app } = await start(join(home, 'app', 'bin', 'countersign'), {
    env: { ELECTRON_DISABLE_SANDBOX: '1' },
  })
  await readEveryKind({ app, model, project })
})
