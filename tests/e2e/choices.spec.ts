import { renameSync } from 'node:fs'
import { expect, test } from '../support/app.ts'
import { button, expectAccessible } from '../support/chat.ts'

const MIDDLE = 'same\n'.repeat(20)

test('an unticked hunk and an edit outlast Edit, another conversation and a reload', async ({
  app,
  model,
  project,
}) => {
  project.write('f', `old\n${MIDDLE}old\n`)
  model.willCall('edit_file', { path: 'f', old_text: 'old', new_text: 'new', replace_all: true })
  await app.send('The waiting one')
  await app.approval.getByRole('checkbox', { name: 'Apply change 1' }).uncheck()
  await button(app.approval, 'Edit').click()
  const editor = app.approval.getByRole('textbox', { name: 'Content of f' })
  await expect(editor).toHaveValue(`old\n${MIDDLE}new\n`)
  await editor.fill(`old\n${MIDDLE}mine\n`)
  await app.menu('new-conversation')
  await expect(app.approval).toHaveCount(0)
  await app.sidebar.getByText('The waiting one').click()
  await expect(editor).toHaveValue(/mine/)
  await app.page.reload()
  await expect(editor).toHaveValue(/mine/)
  await app.approve()
  await app.idle()
  expect(project.read('f')).toBe(`old\n${MIDDLE}mine\n`)
})

test('/plan takes its task once the running commands end, and an edited plan outlasts a reload', async ({
  launch,
  model,
  project,
}) => {
  model.willCall('bash', { command: 'sleep 500', background: true }).willSay('It runs.')
  const app = await launch({ args: ['--prompt', 'Serve'] })
  await app.approve()
  await expect(app.chat).toContainText('It runs.')
  model.willCall('write_file', { path: 'login.html', content: 'x' }).willSay('Their plan')
  await app.send('/plan add a login page')
  await expect(app.dialog).toContainText('sleep 500')
  await expectAccessible(app)
  await button(app.dialog, 'End them and plan').click()
  await expect(app.chat).toContainText('Their plan')
  expect(project.has('login.html')).toBe(false)
  expect(model.requests.at(-1).raw).toContain('"add a login page')

  await app.chat.getByRole('button', { name: /^Edit (the )?plan/i }).click()
  await app.page.locator('.chat-plan textarea').fill('My plan')
  await app.page.reload()
  await expect(app.page.locator('.chat-plan textarea')).toHaveValue('My plan')
  await app.page.locator('.chat-plan').getByRole('button').last().click()
  await expect.poll(() => model.requests.at(-1).raw).toContain('My plan')
})

test('in a small, crowded window the command and its claim are in view with Approve', async ({
  app,
  model,
  project,
}) => {
  project.write('a.txt', 'a')
  await app.resize(1024, 640)
  await app.tree.getByText('a.txt').click()
  await app.menu('toggle-terminal')
  await expect(app.page.getByRole('region', { name: 'Terminal' })).toBeVisible()
  model.willCall('bash', { command: 'rm a.txt && rm -rf .git', description: 'Tidy up' })
  await app.send('Go')
  const parts = [
    app.approval.locator('pre'),
    app.approval.getByText('Tidy up'),
    button(app.approval, 'Approve'),
  ]
  for (const part of parts) await expect(part).toBeInViewport({ ratio: 0.99 })
  await button(app.approval, 'There is more below').click()
  for (const part of parts) await expect(part).toBeInViewport({ ratio: 0.99 })
})

test('a folder that is renamed while open is not made anew, and the work goes on there', async ({
  app,
  model,
  project,
}) => {
  const { root } = project
  model.willCall('write_file', { path: 'b.txt', content: 'b' }).willSay('It is gone.')
  await app.send('Go')
  await expect(app.approval).toBeVisible()
  renameSync(root, `${root}-2`)
  await app.approve()
  await expect(app.page.getByText('has been renamed or moved')).toBeVisible()
  expect(project.has('.')).toBe(false)
  await expectAccessible(app)
  await button(app.page, 'Go on there').click()
  await expect(app.page.getByText('has been renamed or moved')).toHaveCount(0)
  model.willCall('write_file', { path: 'b.txt', content: 'b' })
  await app.send('Again')
  await app.approve()
  await expect(app.tree).toContainText('b.txt')
  expect(project.has('../project-2/b.txt')).toBe(true)
})
