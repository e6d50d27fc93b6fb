import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, projectRoot } from '../support/app.ts'
import { isLinux, sh, skipIf, test, workAndUndo } from './installed-app.ts'

// A first start may compile node-pty and fetch Electron, with this machine's settings and caches.
const { ELECTRON_EXEC_PATH: _, ...machine } = process.env
const outsideNpm = Object.fromEntries(
  Object.entries(machine).filter(
    ([name]) => !/^npm_(?!config_)|^npm_config_local_prefix$/.test(name),
  ),
)

async function installInEmptyFolder(home, args) {
  const folder = join(home, 'empty folder')
  mkdirSync(folder)
  const options = { cwd: folder, env: outsideNpm }
  await sh(['npm', 'install', '--prefix', folder, '--prefer-offline', ...args], options)
  const command = join(folder, 'node_modules', '.bin', 'countersign')
  const printed = await sh([command, '--no-sandbox', '--version'], options)
  expect(printed).toMatch(/^\d+\.\d+\.\S+\n$/)
  return command
}

test.beforeAll(() => skipIf(!isLinux, 'these tests drive the app under Xvfb.'))

test('installed from the tarball with no install scripts, the command works', async ({
  start,
  home,
  model,
  project,
}) => {
  await sh(['npm', 'pack', '--pack-destination', home], { cwd: projectRoot })
  const tarball = join(
    home,
    readdirSync(home).find((name) => name.endsWith('.tgz')),
  )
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
  const command = await installInEmptyFolder(home, ['--allow-git=all', `git+file://${repository}`])

  const { app } = await start(command)
  await workAndUndo({ app, model, project })
})
