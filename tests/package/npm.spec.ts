import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, isWindows, projectRoot } from '../support/app.ts'
import { homeVariables } from '../support/home.ts'
import { isLinux, passCheck, sh, skipIf, test, workAndUndo } from './installed-app.ts'

// A first start may compile node-pty and fetch Electron, with this machine's settings and caches.
const { ELECTRON_EXEC_PATH, ...machine } = process.env
const outsideNpm = Object.fromEntries(
  Object.entries(machine).filter(
    ([name]) => !/^npm_(?!config_)|^npm_config_local_prefix$/.test(name),
  ),
)

async function pack(home, env = process.env) {
  await sh(['npm', 'pack', '--pack-destination', home], { cwd: projectRoot, env })
  return join(
    home,
    readdirSync(home).find((name) => name.endsWith('.tgz')),
  )
}

async function installInEmptyFolder(home, args, env = outsideNpm) {
  const folder = join(home, 'empty folder')
  mkdirSync(folder)
  const options = { cwd: folder, env }
  await sh(['npm', 'install', '--prefix', folder, '--prefer-offline', ...args], options)
  const command = join(
    folder,
    'node_modules',
    '.bin',
    isWindows ? 'countersign.cmd' : 'countersign',
  )
  const printed = await sh([command, '--no-sandbox', '--version'], options)
  expect(printed).toMatch(/^(\r\n)?\d+\.\d+\.\S+\n$/)
  return command
}

test('on macOS and Windows, the command from the tarball passes its check', async ({ home }) => {
  skipIf(isLinux, 'on Linux the next test does more.')
  // node-pty comes compiled there, so with this Electron nothing needs the machine's caches.
  const own = { ...homeVariables(home), npm_config_cache: join(home, 'npm'), ELECTRON_EXEC_PATH }
  const env = { ...outsideNpm, ...own }
  const command = await installInEmptyFolder(home, ['--ignore-scripts', await pack(home, env)], env)
  await passCheck(command, home, { ELECTRON_EXEC_PATH })
})

test.describe(() => {
  test.beforeAll(() => skipIf(!isLinux, 'these tests drive the app under Xvfb.'))

  test('installed from the tarball with no install scripts, the command works', async ({
    start,
    home,
    model,
    project,
  }) => {
    const tarball = await pack(home)
    const command = await installInEmptyFolder(home, ['--ignore-scripts', tarball])

    const { app, stop } = await start(command, { env: { ELECTRON_RUN_AS_NODE: '1' } })
    await workAndUndo({ app, model, project })
    expect(await stop()).toBe(0)
  })

  test('installed from a git URL, the command works', async ({ start, home, model, project }) => {
    // A repository of its own holds the files as they are now, committed or not.
    const repository = join(home, 'countersign.git')
    await sh(['git', 'init', '--bare', repository])
    const git = ['git', '--git-dir', repository, '--work-tree', projectRoot]
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid']
    await sh([...git, 'add', '--all'], { cwd: projectRoot })
    await sh([...git, ...identity, 'commit', '--no-gpg-sign', '--no-verify', '-m', 'Test'])
    const command = await installInEmptyFolder(home, [
      '--allow-git=all',
      `git+file://${repository}`,
    ])

    const { app } = await start(command)
    await workAndUndo({ app, model, project })
  })
})
