import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'

test('the ledger says who decided each call, and is searched and exported', async ({
  launch,
  model,
  project,
  home,
}) => {
  project.write('说明.md', 'hello\n')
  model.willCall('read_file', { path: '说明.md' })
  model.willCall('bash', { command: 'echo one' })
  model.willCall('bash', { command: 'touch two' })
  model.willCall('write_file', { path: '../three', content: '' })
  model.willSay('Finished.')
  const app = await launch({ args: ['--prompt', 'Do four things'] })
  await app.approve()
  await app.deny('not needed')
  await expect(app.chat).toContainText('Finished.')

  await app.menu('ledger')
  const rows = app.dialog.locator('tbody tr')
  await expect(rows).toHaveText([
    /three.*Always refused.*Refused/,
    /touch two.*You.*not needed.*Denied/,
    /echo one.*You.*Done/,
    /说明\.md.*Needs no approval.*Done/,
  ])
  expect(await app.violations()).toEqual([])

  await app.dialog.getByRole('textbox', { name: 'Search' }).fill('说明')
  await expect(rows).toHaveCount(1)
  const filePath = join(home, 'ledger.csv')
  await app.electron.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath })
  }, filePath)
  await app.dialog.getByRole('button', { name: 'Export CSV' }).click()
  await expect(app.page.getByText('The ledger was exported.')).toBeVisible()
  expect(readFileSync(filePath, 'utf8').trim().split('\r\n').slice(1)).toEqual([
    expect.stringContaining('"read_file","说明.md","allowed","default"'),
  ])
})
