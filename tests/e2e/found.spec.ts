import { expect, Project, test } from '../support/app.ts'
import { button, expectAccessible } from '../support/chat.ts'
import { startRemoteServer } from '../support/remote-mcp.ts'

test('the first run imports a provider and a server, which is then signed in to', async ({
  launch,
  model,
  home,
}) => {
  const remote = await startRemoteServer({ isGuarded: true })
  try {
    const env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_AUTH_TOKEN: 'relay-key' }
    model.key = 'relay-key'
    const own = new Project(home)
    own.write('.claude/settings.json', JSON.stringify({ env }))
    own.write(
      '.cursor/mcp.json',
      JSON.stringify({ mcpServers: { tracker: { url: `${remote.origin}/mcp` } } }),
    )
    const app = await launch({ dialect: 'none' })
    await expect(button(app.page, 'Import 127.0.0.1')).toBeVisible()
    await expectAccessible(app)
    await button(app.page, 'Import tracker').click()
    await expect(button(app.page, 'Import tracker')).toHaveCount(0)
    await button(app.page, 'Import 127.0.0.1').click()

    model.willSay('Hello there.')
    await app.send('Hello')
    await expect(app.chat).toContainText('Hello there.')
    await expect(app.chat).toContainText('wants you to sign in')

    // Stands in for the person's browser.
    await app.electron.evaluate(({ shell }) => {
      shell.openExternal = (url) => fetch(url).then(() => {})
    })
    await app.menu('settings')
    await app.dialog.getByRole('tab', { name: 'Extensions' }).click()
    await expect(app.dialog).toContainText('Needs a sign-in')
    await expectAccessible(app)
    await button(app.dialog, 'Sign in to tracker').click()
    await expect(app.dialog).toContainText('Ready')
    await app.page.keyboard.press('Escape')

    remote.authority.tokens.clear()
    model.willCall('mcp__tracker__count', {})
    await app.send('Count')
    await app.approve()
    await expect(app.chat).toContainText('Call 1')
    expect(remote.authority.renewals).toBe(1)
  } finally {
    remote.close()
  }
})
