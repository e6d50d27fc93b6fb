import { expect, test } from '../support/app.ts'
import { button, connect, field } from '../support/provider-form.ts'
import { ScriptedModel } from '../support/scripted-model.ts'

async function pick(page, menu, item) {
  await page.getByRole('button', { name: menu }).click()
  await page.getByRole('menuitem', { name: item }).click()
}

test('a wrong key is named, and the message is kept for Retry', async ({ app, model }) => {
  model.key = 'another-key'
  await app.send('Hello there')
  await expect(app.chat).toContainText('did not accept the API key')
  model.key = undefined
  model.willSay('Hello to you.')
  await button(app.page, 'Retry').click()
  await expect(app.chat).toContainText('Hello to you.')
  expect(model.requests.at(-1).raw).toContain('Hello there')
})

test('an unreachable provider is named, and the message is kept', async ({ launch }) => {
  const gone = await ScriptedModel.start()
  const app = await launch({ env: { ANTHROPIC_BASE_URL: gone.url } })
  await gone.close()
  await app.send('Anyone there?')
  await expect(button(app.page, 'Retry')).toBeVisible()
  await expect(app.chat).toContainText(`Cannot reach ${new URL(gone.url).host}`)
  await expect(app.chat).toContainText('Anyone there?')
})

test('the wait before a retry is shown, and Stop ends it', async ({ app, model }) => {
  model.will({ status: 429, message: 'slow down', headers: { 'retry-after': '55' } })
  await app.send('Hello')
  await expect(app.chat).toContainText(/slow down Retrying in \d+ s \(attempt 2 of 9\)/)
  await button(app.page, 'Stop').click()
  await app.idle()
  await expect(app.chat).not.toContainText('Retrying')
  expect(model.requests).toHaveLength(1)
})

test('model, effort and provider change in mid-conversation', async ({ app, model }) => {
  const { page } = app
  async function turn(text) {
    model.will({ thinking: `thought before ${text}`, text: `Answer ${text}` })
    await app.send(text)
    await expect(app.chat).toContainText(`Answer ${text}`)
    await app.idle()
    return model.requests.at(-1)
  }
  await turn('one')
  await pick(page, /^Model:/, 'claude-opus-5-6')
  await expect(page.getByRole('button', { name: 'Model: claude-opus-5-6' })).toBeVisible()
  await pick(page, /^Effort:/, 'Maximum')
  const second = await turn('two')
  expect(second.body).toMatchObject({ model: 'claude-opus-5-6', output_config: { effort: 'max' } })
  expect(second.raw).toContain('thought before one')

  await pick(page, /^Model:/, 'Providers…')
  await button(app.dialog, 'Add a provider').click()
  await connect(page, { address: `${model.url}/v1`, key: '', model: 'other' })
  await button(app.dialog, 'Save').click()
  await expect(app.dialog).toContainText('No key')
  await page.keyboard.press('Escape')
  await pick(page, /^Model:/, /^other/)
  const third = await turn('three')
  expect(third.path).toBe('/v1/chat/completions')
  expect(third.raw).toContain('Answer two')
  expect(third.raw).not.toContain('thought before')

  await pick(page, /^Model:/, 'Providers…')
  await app.dialog.getByRole('button', { name: /^Remove 127/ }).click()
  await button(app.dialog, 'Remove').click()
  await expect(app.dialog).not.toContainText('No key')
})

test('the connection test names the step that fails, and custom headers go along', async ({
  app,
  model,
}) => {
  const { page, dialog } = app
  await pick(page, /^Model:/, 'Providers…')
  await button(dialog, 'Add a provider').click()
  await connect(page, { address: `${model.url}/v1`, key: '' })
  await dialog.getByText('Custom headers').click()
  await field(dialog, 'Custom headers').fill('X-Team： tea\n\nX-Trace: a:b')
  model.willCall('read_file', { path: 'notes.txt' }).will({ status: 400, message: 'No results' })
  await button(dialog, 'Test connection').click()
  await expect(dialog.getByRole('status').getByRole('listitem')).toHaveText([
    'Passed: The model answers',
    'Passed: It calls a tool',
    'Failed: It takes the tool’s result',
  ])
  await expect(dialog).toContainText('No results')
  expect(await app.violations()).toEqual([])

  await button(dialog, 'Save').click()
  await dialog.getByRole('button', { name: /^Edit 127/ }).click()
  await expect(field(dialog, 'Custom headers')).toHaveValue('x-team: ••••••\nx-trace: ••••••')
  model.willCall('read_file', { path: 'notes.txt' })
  await button(dialog, 'Test connection').click()
  await expect(dialog).toContainText('The connection works.')
  expect(model.requests.at(-1).headers).toMatchObject({ 'x-team': 'tea', 'x-trace': 'a:b' })
})

test('a price from the table turns an unknown cost into a figure', async ({ launch, model }) => {
  const app = await launch({ dialect: 'chat' })
  const { page, dialog } = app
  await pick(page, /^Model:/, 'Providers…')
  await dialog.getByText('Models and prices').click()
  await expect(dialog.getByRole('row', { name: /scripted/ })).toContainText('unknown')
  await button(dialog, 'Edit scripted').click()
  await field(dialog, 'Context').fill('2,000,000')
  await field(dialog, 'Input').fill('３')
  await expect(button(dialog, 'Save')).toBeDisabled()
  expect(await app.violations()).toEqual([])
  await field(dialog, 'Output').fill('10')
  await field(dialog, 'Output').press('Enter')
  await expect(dialog.getByRole('row', { name: 'scripted 2,000,000 3 10' })).toBeVisible()
  await page.keyboard.press('Escape')

  model.will({ text: 'Priced.', usage: { input: 500_000, output: 10_000 } })
  await app.send('Hello')
  await expect(page.getByText('$1.60', { exact: true })).toBeVisible()
})
