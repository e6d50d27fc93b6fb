import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { leakyBubblewrap } from '../support/leaky-sandbox.ts'
import { hasBubblewrap } from '../support/sandbox.ts'

const WHOLE_CHECK = { timeout: 70_000 }

test.describe.configure({ timeout: 240_000 })
test.skip(process.platform === 'linux' && !hasBubblewrap, 'Without bubblewrap the check fails')

test('Help → Check this machine needs no provider, and gives a report to copy', async ({
  launch,
  home,
}) => {
  const app = await launch({ folder: null, dialect: 'none' })
  await expect(app.page.getByRole('heading').first()).toBeVisible()
  await app.menu('check-machine')
  await expect(app.dialog.getByRole('status')).toHaveText('The check found no fault.', WHOLE_CHECK)
  await expect(app.dialog.getByRole('listitem').filter({ hasText: 'Undo' })).toContainText('Passed')
  expect(await app.violations()).toEqual([])

  await app.dialog.getByRole('button', { name: 'Copy the report' }).click()
  const copied = () => app.electron.evaluate(({ clipboard }) => clipboard.readText())
  await expect.poll(copied).toMatch(/^Countersign \d.*Electron[^]*undo +passed/)
  expect(await copied()).not.toContain(home)
})

test('--check needs no display, prints only the report on stdout, and leaves nothing', async ({
  run,
  dataDir,
}) => {
  const { code, stdout, stderr } = await run(['--check'], { DISPLAY: '', WAYLAND_DISPLAY: '' })
  expect(code, stderr).toBe(0)
  expect(stderr).toContain('[+] Undo: Passed')
  expect(stdout.trim()).toMatch(/^Countersign \d[^]*\nshell +passed/)
  expect(readdirSync(dataDir, { recursive: true })).toEqual(['shell'])
})

test('--check beside the open app fails a sandbox that leaks, and a later pass brings it back', async ({
  launch,
  run,
  home,
  model,
}) => {
  test.skip(!hasBubblewrap, 'The stand-in that leaks is a bubblewrap')
  const bin = join(home, 'bin')
  const env = { PATH: leakyBubblewrap(bin, 'inShell') }
  const app = await launch({ env, args: ['--mode', 'auto'] })
  await expect(app.composer).toBeVisible()

  const { code, stdout, stderr } = await run(['--check'], { ...env, LANG: 'zh_CN.UTF-8' })
  expect(code).toBe(1)
  expect(stderr).toContain('沙箱内的命令写入了受保护的文件夹')
  expect(stdout).toMatch(/sandbox +FAILED/)

  model.willCall('bash', { command: 'echo hi' })
  await app.send('Go')
  await app.deny()
  await expect(app.chat).toContainText('The sandbox is off')
  const warning = app.page.getByRole('button', { name: 'No sandbox', includeHidden: true })
  await expect(warning).toBeVisible()

  await app.menu('check-machine')
  await expect(app.dialog.getByRole('status')).toHaveText('One part failed.', WHOLE_CHECK)
  await app.page.screenshot({ path: '/tmp/check-1.png' }) //SHOT
  await app.page.evaluate(() => window.countersign.request('desktop:prefer', { language: 'zh-CN', theme: 'dark' })) //SHOT
  await app.page.waitForTimeout(700); await app.page.screenshot({ path: '/tmp/check-2.png' }) //SHOT
  await app.page.evaluate(() => window.countersign.request('desktop:prefer', { language: 'en' })) //SHOT
  leakyBubblewrap(bin, 'none')
  await app.dialog.getByRole('button', { name: 'Check again' }).click()
  await expect(app.dialog.getByRole('status')).toHaveText('The check found no fault.', WHOLE_CHECK)
  await expect(warning).toHaveCount(0)
})
