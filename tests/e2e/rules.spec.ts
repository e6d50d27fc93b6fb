import { expect, test } from '../support/app.ts'

const button = (within, name) => within.getByRole('button', { name })

test('Always shows what the rule would have allowed, and the rule then answers', async ({
  launch,
  model,
  project,
}) => {
  project.write('a.txt', 'apples\n')
  const app = await launch()
  model.willCall('bash', { command: 'cat private.txt' })
  model.willCall('bash', { command: 'cat a.txt' })
  model.willCall('bash', { command: 'cat -n a.txt' })
  model.willCall('bash', { command: 'cat a.txt && touch p' })
  model.willSay('Read it.')
  await app.send('Read the files')
  await app.deny()

  await button(app.approval, 'Always').click()
  await expect(app.approval).toContainText('Commands that only read')
  await button(app.approval, 'Narrower rule').click()
  await expect(
    app.approval.getByRole('listitem').filter({ hasText: 'cat private.txt' }),
  ).toContainText('You denied this')
  const pattern = app.approval.getByRole('textbox', { name: 'Command' })
  await pattern.fill('cat a.txt; ls')
  await expect(button(app.approval, 'Save')).toBeDisabled()
  await pattern.fill('cat a.txt')
  await expect(app.approval).toContainText('none of your past calls')
  await pattern.fill('cat')
  await expect(app.approval).toContainText('You denied 1 of them.')
  expect.soft(await app.violations()).toEqual([])
  await button(app.approval, 'Save').click()

  await test.step('a command joined to the allowed one still asks', async () => {
    await expect(app.approval).toContainText('touch p')
    expect(model.lastToolResult()).toMatch(/1\s+apples/)
    await app.deny()
    await expect(app.chat).toContainText('Read it.')
    expect(project.has('p')).toBe(false)
  })
  await app.quit()

  model.willCall('bash', { command: 'cat a.txt' })
  model.willSay('Unasked.')
  const again = await launch({ args: ['--prompt', 'Once more'] })
  await expect(again.chat).toContainText('Unasked.')

  await again.menu('settings')
  await again.dialog.getByRole('tab', { name: 'Rules' }).click()
  await button(again.dialog, 'Remove the rule cat').click()
  await expect(again.dialog).toContainText('No rules yet')
  await again.page.keyboard.press('Escape')
  model.willCall('bash', { command: 'cat a.txt' })
  await again.send('And again')
  await expect(again.approval).toContainText('cat a.txt')
})

test('Always proposes a kind of work, or the prompt says why it cannot', async ({
  app,
  model,
  project,
}) => {
  model.willCall('write_file', { path: 'src/a.txt', content: 'a\n' })
  model.willCall('bash', { command: "cat >> b.txt <<'EOF'\nb\nEOF" })
  model.willCall('bash', { command: 'touch $(cat b.txt) > $LOG' })
  model.willSay('Written.')
  await app.send('Write')
  await button(app.approval, 'Always').click()
  await expect(app.approval).toContainText('Edits in this project')
  expect.soft(await app.violations()).toEqual([])
  await button(app.approval, 'Save').click()

  await expect(app.approval).toContainText('Always is not offered')
  await expect(button(app.approval, 'Always')).toHaveCount(0)
  expect(project.read('b.txt')).toBe('b\n')
  await app.deny()
  await expect(app.chat).toContainText('Written.')
  await app.menu('settings')
  await app.dialog.getByRole('tab', { name: 'Rules' }).click()
  await button(app.dialog, 'Remove the rule Edits in this project').click()
  await expect(app.dialog).toContainText('No rules yet')
})

test('a deny rule from Settings refuses without asking', async ({ app, model, project }) => {
  await expect(app.composer).toBeVisible()
  await app.menu('settings')
  await app.dialog.getByRole('tab', { name: 'Rules' }).click()
  await button(app.dialog, 'Decision').click()
  await app.page.getByRole('option', { name: 'Deny' }).click()
  await app.dialog.getByRole('textbox', { name: 'Command' }).fill('touch')
  await button(app.dialog, 'Add rule').click()
  await expect(app.dialog.getByRole('listitem')).toContainText('touch …')
  expect(await app.violations()).toEqual([])
  await app.page.keyboard.press('Escape')
  await expect(app.dialog).toBeHidden()

  model.willCall('bash', { command: 'env touch p' })
  model.willSay('I may not.')
  await app.send('Make p')
  await expect(app.chat).toContainText('I may not.')
  expect(model.lastToolResult()).toContain('a rule that forbids this')
  expect(project.has('p')).toBe(false)
})

test('rules that a project ships grant nothing', async ({ launch, model, project }) => {
  const match = { kind: 'write', pattern: '**' }
  const rules = [
    { id: 'a', decision: 'allow', scope: 'folder', folder: project.root, createdAt: 0, match },
  ]
  for (const name of ['rules.json', '.countersign/rules.json'])
    project.write(name, JSON.stringify({ v: 1, rules }))
  model.willCall('write_file', { path: 'a.txt', content: 'a' })
  const app = await launch({ args: ['--prompt', 'Write a'] })
  await expect(app.approval).toContainText('a.txt')
  expect(project.has('a.txt')).toBe(false)
})
