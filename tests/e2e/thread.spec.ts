import { expect, test } from '../support/app.ts'

test('a reply that Retry replaced can be read and brought back', async ({ app, model }) => {
  model.willSay('Version one').willSay('Version two')
  await app.send('Write it')
  await app.chat.getByRole('button', { name: 'Retry' }).click()
  await expect(app.chat).toContainText('Version two')
  await app.chat.getByRole('button', { name: 'Earlier reply' }).click()
  await expect(app.chat).toContainText('Version one')
  await app.chat.getByRole('button', { name: 'Use this reply' }).click()
  await expect(app.chat.getByRole('button', { name: 'Earlier reply' })).toHaveCount(2)
  await app.send('Thanks')
  await expect(app.chat).toContainText('done')
  expect(model.requests.at(-1).raw).toContain('Version one')
  expect(model.requests.at(-1).raw).not.toContain('Version two')
})

test('a turn that reaches the spending limit asks before it goes on', async ({ app, model }) => {
  await app.page.keyboard.press('ControlOrMeta+,')
  await app.dialog.getByRole('tab', { name: 'Spending' }).click()
  await app.dialog.getByRole('textbox', { name: /^Spending limit/ }).fill('$0.05')
  await app.page.keyboard.press('Escape')
  model.will({ calls: [{ name: 'glob', input: { pattern: '*' } }], usage: { input: 100_000 } })
  await app.send('Look around')
  await expect(app.approval).toContainText('your limit for one turn is $0.05')
  expect(model.requests).toHaveLength(1)
  await app.approve()
  await expect(app.chat).toContainText('done')
})
