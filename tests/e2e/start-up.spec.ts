import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, Project, test } from '../support/app.ts'

test('--help, --version and a bad mode answer on the command line', async ({ run }) => {
  expect(await run(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--prompt TEXT'),
  })
  expect((await run(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/)
  expect(await run(['--mode', 'yolo'], { LANG: 'zh_CN.UTF-8' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('没有“yolo”这种模式'),
  })
  expect((await run(['--lang=zh-CN', '--help'])).stdout).toContain('用法')
})

test('--prompt is sent at once, and a launch without a folder comes back to it', async ({
  launch,
  model,
}) => {
  model.willSay('Nothing to fix.')
  const first = await launch({ args: ['--prompt', '--fix 这个'] })
  await expect(first.chat).toContainText('Nothing to fix.')
  expect(model.requests[0].raw).toContain('--fix 这个')
  await first.quit()

  const second = await launch({ folder: null })
  await expect(second.chat).toContainText('Nothing to fix.')
  expect(model.requests).toHaveLength(1)
})

test('a second launch hands over its relative folder and its prompt', async ({
  app,
  run,
  home,
  model,
}) => {
  new Project(join(home, '别的 folder')).write('other.txt', '')
  await expect(app.composer).toBeVisible()
  model.willSay('Handed over.')

  expect((await run(['别的 folder', '--prompt', 'look around'])).code).toBe(0)

  await expect(app.chat).toContainText('Handed over.')
  await expect(app.tree).toContainText('other.txt')
  expect(app.electron.windows()).toHaveLength(1)
})

test('a prompt too long to hand over is refused, and starts no second instance', async ({
  app,
  run,
}) => {
  test.skip(process.platform === 'win32', 'Windows has no such limit')
  await expect(app.composer).toBeVisible()
  expect(await run(['--prompt', 'a line of a pasted log '.repeat(1000)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('too long to hand over'),
  })
})

test('a missing folder is named, and another can be picked', async ({ launch, home, project }) => {
  project.write('notes.md', '')
  const app = await launch({ folder: join(home, 'nowhere') })
  await expect(app.page.getByRole('alert')).toContainText('nowhere')

  await app.willPick(project.root)
  await app.page.getByRole('button', { name: 'Open folder' }).click()
  await expect(app.tree).toContainText('notes.md')
})

test('a last folder that is gone is reported, and can be taken off the list', async ({
  launch,
  project,
}) => {
  const first = await launch()
  await expect(first.composer).toBeVisible()
  await first.quit()
  rmSync(project.root, { recursive: true })

  const { page } = await launch({ folder: null })
  await expect(page.getByRole('alert')).toContainText(project.root)
  await page.getByRole('button', { name: 'Remove project from the recent folders' }).click()
  await expect(page.getByText('Recent folders')).toBeHidden()
})

test('settings from a newer version are reported and left untouched', async ({
  launch,
  dataDir,
}) => {
  new Project(dataDir).write('settings.json', '{"v":99}')
  const app = await launch()
  await expect(app.page.getByRole('alert')).toContainText('newer version')
  await expect(app.composer).toBeVisible()
  await app.quit()
  expect(readFileSync(join(dataDir, 'settings.json'), 'utf8')).toBe('{"v":99}')
})

test('a conversation that cannot be listed is reported', async ({ launch, dataDir }) => {
  new Project(dataDir).write(`conversations/${crypto.randomUUID()}/about.json`, '{"v":99}')
  const app = await launch()
  await expect(app.page.getByRole('alert')).toContainText('newer version')
  await expect(app.composer).toBeVisible()
})

test('quitting in mid-turn asks first, and Cancel keeps the turn', async ({ app, model }) => {
  model.willCall('bash', { command: 'touch made' }).willSay('Carried on.')
  await app.send('Make it')
  await expect(app.approval).toBeVisible()

  const question = await app.electron.evaluate(
    ({ app, BrowserWindow, dialog }) =>
      new Promise((resolve) => {
        dialog.showMessageBox = async (_, { message }) => {
          resolve(message)
          return { response: 1 }
        }
        // On macOS, closing the window only hides the app.
        if (process.platform === 'darwin') app.quit()
        else BrowserWindow.getAllWindows()[0].close()
      }),
  )
  expect(question).toBe('Quit while the agent is working?')
  await app.approve()
  await expect(app.chat).toContainText('Carried on.')
})

test('SIGTERM quits without a question, keeping the draft and closing the turn', async ({
  launch,
  model,
}) => {
  test.skip(process.platform === 'win32', 'Windows has no SIGTERM')
  model.will({ text: 'Half a reply', hang: true })
  const first = await launch()
  await first.send('Go')
  await expect(first.chat).toContainText('Half a reply')
  await first.composer.fill('my draft')
  const child = first.electron.process()
  child.kill('SIGTERM')
  await expect.poll(() => child.exitCode).toBe(0)

  const second = await launch()
  await expect(second.chat).toContainText('Half a reply')
  await expect(second.composer).toHaveValue('my draft')
})

test('a crashed page reloads, and its question is still waiting', async ({
  app,
  model,
  project,
}) => {
  model.willCall('bash', { command: 'touch made' })
  await app.send('Make it')
  await expect(app.approval).toBeVisible()

  // Playwright gives up on a crashed page, so the reloaded one is reached from the main process.
  await app.electron.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]
    process.kill(webContents.getOSProcessId(), 'SIGKILL')
    await new Promise((resolve) => webContents.once('did-finish-load', resolve))
  })
  const question = () =>
    app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(
        `document.querySelector('[role=alertdialog]')?.textContent ?? ''`,
      ),
    )
  await expect.poll(question).toContain('touch made')
  expect(project.has('made')).toBe(false)
})

test('an uncaught error is shown, logged without its words, and not fatal', async ({
  app,
  dataDir,
}) => {
  await expect(app.composer).toBeVisible()
  await app.electron.evaluate(() => {
    setTimeout(() => {
      throw new RangeError('private words\n    at more private words')
    })
  })
  await expect(app.page.getByRole('alert')).toContainText('private words')

  const log = join(dataDir, 'logs', 'main.log')
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toMatch(/RangeError/)
  expect(readFileSync(log, 'utf8')).not.toContain('private')
  await app.send('Still there?')
  await expect(app.chat).toContainText('done')
})
