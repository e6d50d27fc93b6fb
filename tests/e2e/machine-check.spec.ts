import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { appEnvironment, expect, projectRoot, systemSwitches, test } from '../support/app.ts'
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
  await expect.poll(app.clipboard).toMatch(/^Countersign \d.*Electron[^]*undo +passed/)
  expect(await app.clipboard()).not.toContain(home)
})

test('--check needs no display, prints only the report on stdout, and leaves nothing', async ({
  home,
  dataDir,
}) => {
  const { ELECTRON_EXEC_PATH } = process.env
  const env = { ...appEnvironment(home), ELECTRON_EXEC_PATH, DISPLAY: '', WAYLAND_DISPLAY: '' }
  const command = [join(projectRoot, 'bin', 'countersign.mjs'), '--no-sandbox', '--check']
  const args = [...command, `--user-data-dir=${dataDir}`, ...systemSwitches(env)]
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env })
  expect(stderr).toContain('[+] Undo: Passed')
  expect(stdout.trim()).toMatch(/^Countersign \d[^]*\nshell +passed/)
  // Elsewhere Chromium may hold its own files to the end. They go at the next start.
  expect(readdirSync(dataDir, { recursive: process.platform === 'linux' })).toEqual(['shell'])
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
  expect(stderr).toContain('[x] 沙箱的防护: 未通过')
  expect(stdout).toMatch(/sandbox +FAILED/)

  model.willCall('bash', { command: 'echo hi' })
  await app.send('Go')
  await app.deny()
  await expect(app.chat).toContainText('The sandbox is off')
  const warning = app.page.getByRole('button', { name: 'No sandbox', includeHidden: true })
  await expect(warning).toBeVisible()

  await app.menu('check-machine')
  await expect(app.dialog.getByRole('status')).toHaveText('One part failed.', WHOLE_CHECK)
  leakyBubblewrap(bin, 'none')
  await app.dialog.getByRole('button', { name: 'Check again' }).click()
  await expect(app.dialog.getByRole('status')).toHaveText('The check found no fault.', WHOLE_CHECK)
  await expect(warning).toHaveCount(0)
})
