import { expect, test } from '../support/app.ts'
import { isAlive } from '../support/is-alive.ts'

test.skip(process.platform === 'win32', 'These commands are for a POSIX shell')

const screenOf = (app) => app.page.getByRole('region', { name: 'Terminal' })

async function type(app, command) {
  await expect(app.page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
  await app.page.keyboard.type(`${command}\n`)
}

test.beforeEach(async ({ app }) => {
  await expect(app.composer).toBeVisible()
  await app.page.keyboard.press('Control+`')
  await expect(app.page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
})

test("the terminal is in the folder, lacks the app's key, and sends a selection to the chat", async ({
  app,
  project,
}) => {
  await type(app, 'echo "key=[$ANTHROPIC_API_KEY]"; pwd; echo answer$((6 * 7))')
  await expect(screenOf(app)).toContainText('answer42')
  await expect(screenOf(app)).toContainText('key=[]')
  await expect(screenOf(app)).toContainText(project.root)

  await screenOf(app)
    .getByText('answer42')
    .dblclick({ force: true, position: { x: 10, y: 5 } })
  await app.page.getByRole('button', { name: 'Send selection to chat' }).click()
  await expect(app.composer).toHaveValue('```\nanswer42\n```\n')
  await expect(app.composer).toBeFocused()
})

test('it runs on while hidden, gets through a flood, and leaves Ctrl+B to the shell', async ({
  app,
}) => {
  await type(app, 'seq 300000; echo end$((1 + 1))')
  await app.page.keyboard.press('Control+b')
  await app.page.keyboard.press('Control+`')
  await expect(screenOf(app)).toBeHidden()
  await expect(app.sidebar).toBeVisible()
  await app.page.keyboard.press('Control+`')
  await expect(screenOf(app)).toContainText('end2')

  await type(app, 'exit')
  await expect(screenOf(app)).toBeHidden()
})

test('a Y typed in it answers no approval', async ({ app, model, project }) => {
  model.willCall('bash', { command: 'touch made' })
  await app.send('Make it')
  await expect(app.approval).toBeFocused()
  await screenOf(app).click()
  await type(app, 'echo y$((1 + 1))')
  await expect(screenOf(app)).toContainText('y2')
  await expect(app.approval).toBeVisible()
  expect(project.has('made')).toBe(false)
})

test('quitting ends what runs in it', async ({ app, project }) => {
  await type(app, `sh -c 'echo $$ > pid; echo up$((1 + 1)); exec sleep 300'`)
  await expect(screenOf(app)).toContainText('up2')
  const pid = Number(project.read('pid'))
  expect(isAlive(pid)).toBe(true)
  await app.quit()
  await expect.poll(() => isAlive(pid)).toBe(false)
})
