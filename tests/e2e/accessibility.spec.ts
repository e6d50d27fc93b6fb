import { expect, test } from '../support/app.ts'

const audit = async (app, screen) => expect.soft(await app.violations(), screen).toEqual([])

async function auditDialog(app, command, text) {
  await app.menu(command)
  await expect(app.dialog).toContainText(text)
  await audit(app, command)
  await app.page.keyboard.press('Escape')
  await expect(app.dialog).toBeHidden()
}

test.slow()

test('the welcome screen, the tour and the way back', async ({ launch }) => {
  const app = await launch({ folder: null, dialect: 'none' })
  await expect(app.page.getByRole('button', { name: 'Take the tour' })).toBeVisible()
  await audit(app, 'welcome')

  await app.page.getByRole('button', { name: /tour/ }).click()
  await expect(app.approval).toBeVisible()
  await audit(app, 'tour')
  await app.page.getByRole('button', { name: 'Leave the tour' }).click()
  await expect(app.page.getByRole('button', { name: 'Take the tour' })).toBeVisible()
})

test('the start screen and Settings', async ({ launch }) => {
  const app = await launch({ folder: null })
  await expect(app.page.getByRole('button', { name: 'Open folder' })).toBeVisible()
  await audit(app, 'start')

  await app.menu('settings')
  await expect(app.dialog).toBeVisible()
  for (const tab of await app.dialog.getByRole('tab').all()) {
    await tab.click()
    await expect(
      app.dialog.getByRole('tabpanel').getByRole('status').filter({ hasText: 'Loading' }),
    ).toBeHidden()
    await audit(app, await tab.textContent())
  }
})

test('a conversation, its approvals, its panes and its dialogs', async ({
  launch,
  model,
  project,
}) => {
  project.write('greet.ts', "// Says hello.\nexport const greeting = 'hello'\n")
  const app = await launch()
  await expect(app.tree).toContainText('greet.ts')
  await audit(app, 'empty conversation')

  model.willCall('edit_file', { path: 'greet.ts', old_text: "'hello'", new_text: "'hi'" })
  model.willCall('bash', { command: 'cat greet.ts' })
  model.will({
    thinking: 'Sum it up.',
    text: '## Result\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```ts\nconst n = 1 // one\n```\n\nAll set.',
  })
  await app.send('Shorten the greeting')
  for (const shown of ["'hi'", 'cat greet.ts']) {
    await expect(app.approval).toContainText(shown)
    await audit(app, `approval of ${shown}`)
    await app.approve()
  }
  await expect(app.chat).toContainText('All set.')
  await app.idle()

  await app.tree.getByText('greet.ts').click()
  await expect(app.page.getByRole('region', { name: 'Files', exact: true })).toContainText(
    'Says hello.',
  )
  await app.menu('toggle-terminal')
  await expect(app.page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
  await app.sidebar.getByRole('searchbox').fill('greeting')
  await expect(app.sidebar).toContainText('result')
  await audit(app, 'chat, viewer, terminal and search')

  await app.menu('changes')
  await expect(app.page.getByRole('region', { name: 'Review' })).toContainText('greet.ts')
  await audit(app, 'the review')
  await auditDialog(app, 'ledger', 'cat greet.ts')
  await auditDialog(app, 'palette', 'New conversation')
  await auditDialog(app, 'shortcuts', 'Zoom in')
  await auditDialog(app, 'rename', 'Title')
  await auditDialog(app, 'delete', 'for good')
})
