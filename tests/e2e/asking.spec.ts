import { expect, test } from '../support/app.ts'

const QUESTION = { question: 'Which database?', choices: ['SQLite', 'PostgreSQL'] }

test('the agent’s question is no approval, outlasts a reload, and takes any answer', async ({
  app,
  model,
}) => {
  const question = app.page.getByRole('region', { name: 'The agent has a question' })
  const field = question.getByRole('textbox')
  for (let count = 0; count < 3; count++)
    model.willCall('ask_user', { ...QUESTION, question: `${count}: Which database?` })
  model.willSay('Going on.')
  await app.send('Add storage')
  await expect(question).toContainText('0: Which database?')
  await expect(app.approval).toHaveCount(0)
  await question.getByRole('heading').click()
  await app.page.keyboard.press('y')
  await field.fill('Plain files')
  await app.page.reload()
  await expect(field).toHaveValue('Plain files')
  expect(await app.violations()).toEqual([])
  await field.press('Enter')

  await expect(question).toContainText('1: Which database?')
  await question.getByRole('button', { name: 'PostgreSQL' }).click()
  await expect(question).toContainText('2: Which database?')
  await app.send('Neither, use Redis')
  await expect(app.chat).toContainText('Going on.')
  await expect(question).toHaveCount(0)
  expect(model.toolResults().map(({ text }) => text)).toEqual([
    'The user answered: Plain files',
    'The user answered: PostgreSQL',
    'The user replied with the message that follows.',
  ])
  expect(model.requests.at(-1).raw).toContain('Neither, use Redis')
})

test('Stop takes the question away', async ({ app, model }) => {
  model.willCall('ask_user', QUESTION)
  await app.send('Add storage')
  const choice = app.page.getByRole('button', { name: 'SQLite', exact: true })
  await expect(choice).toBeVisible()
  await expect(app.page.locator('.call-status')).toHaveText('Waiting')
  await app.page.getByRole('button', { name: /^Stop/ }).click()
  await expect(choice).toHaveCount(0)
  await app.idle()
})
