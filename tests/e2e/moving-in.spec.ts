import { expect, test } from '../support/app.ts'
import { button, expectAccessible } from '../support/chat.ts'

test('a Claude Code set-up is used: its command, its hook, and an allow rule once imported', async ({
  launch,
  model,
  project,
}) => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'echo ran > hook.txt' }] }] }
  const settings = { model: 'opus', permissions: { allow: ['Bash(touch:*)'] }, hooks }
  project.write('.claude/settings.json', `\ufeff// Ours\r\n${JSON.stringify(settings)}`)
  project.write('.claude/commands/greet.md', '---\r\ndescription: Greet\r\n---\r\nGreet $1 warmly')
  const app = await launch()
  model.willSay('Greeted.')
  await app.send('/greet Ada')
  await expect(app.approval).toContainText('echo ran > hook.txt')
  await expectAccessible(app)
  await button(app.approval, 'Approve').click()
  await expect(app.chat).toContainText('hook.txt')
  await expect(app.chat).toContainText('is not used here')
  expect(model.requests[0].raw).toContain('Greet Ada warmly')

  await app.page.keyboard.press('ControlOrMeta+,')
  await app.page.getByRole('tab', { name: 'Extensions' }).click()
  await expect(app.page.getByText('not applied here: model')).toBeVisible()
  await expectAccessible(app)
  await button(app.page, 'Import Bash(touch:*)').click()
  await expect(app.page.getByText('In force')).toBeVisible()
  await app.page.keyboard.press('Escape')

  model.willCall('bash', { command: 'touch made' }).willSay('Made it.')
  await app.send('Make it')
  await expect(app.chat).toContainText('Made it.')
  expect(project.has('made')).toBe(true)
})
