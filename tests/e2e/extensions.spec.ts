import { join } from 'node:path'
import { expect, projectRoot, test } from '../support/app.ts'
import { button, converse, expectAccessible, holdTurn } from '../support/chat.ts'

const EVERYTHING = join(
  projectRoot,
  'node_modules/@modelcontextprotocol/server-everything/dist/index.js',
)

test('a plan is edited and accepted, which leaves plan mode; a checklist shows progress', async ({
  app,
  model,
  project,
}) => {
  await converse(app, model, 'Hello', 'No plan here.')
  await button(app.page, 'Mode: Ask').click()
  await app.page.getByRole('menuitem', { name: /^Plan/ }).click()
  await expect(button(app.page, 'Mode: Plan')).toBeVisible()
  await expect(button(app.chat, 'Accept plan')).toHaveCount(0)

  model.willCall('write_file', { path: 'early', content: '' })
  await converse(app, model, 'Plan a greeting', 'Write it, then test it.')
  await expect(app.chat).toContainText('Refused')
  expect(project.has('early')).toBe(false)
  await button(app.chat, 'Edit plan').click()
  await app.chat.getByRole('textbox', { name: 'Plan' }).fill('Test it, then write it.')
  await expectAccessible(app)

  const items = [
    { text: 'Test it', status: 'done' },
    { text: 'Write it', status: 'doing' },
    { text: 'Tidy up', status: 'todo' },
  ]
  model.willCall('checklist', { items })
  await button(app.chat, 'Accept plan').click()
  await expect(button(app.page, 'Mode: Ask')).toBeVisible()
  await button(app.page, '1 of 3 done · Write it').click()
  await expect(app.page.getByRole('listitem').filter({ hasText: 'Tidy up' })).toBeVisible()
  expect(model.requests.at(-1).raw).toContain('Test it, then write it.')
  await expectAccessible(app)
})

test('instructions are shown; a sub-agent has a transcript, and a prompt with its name', async ({
  launch,
  model,
  project,
}) => {
  project.write('AGENTS.md', 'Indent with tabs.')
  model.willCall('task', { title: 'Scribe', prompt: 'Take the minutes' })
  const write = { name: 'write_file', input: { path: 'minutes.md', content: 'Nothing.\n' } }
  const answer = holdTurn(model, { calls: [write] })
  model.willSay('Minutes taken.').willSay('The scribe is done.')
  const app = await launch({ args: ['--prompt', 'Delegate'] })
  await button(app.chat, /Loaded instructions from .*AGENTS.md/).click()
  await expect(app.chat).toContainText('Indent with tabs.')

  await button(app.chat, 'Show its work').click()
  await expect(app.dialog).toContainText('Take the minutes')
  answer()
  await expect(app.dialog).toHaveCount(0)
  await expect(app.approval).toContainText('Sub-agent: Scribe')
  await expectAccessible(app)
  await app.answerByKey('y')
  await expect(app.chat).toContainText('The scribe is done.')
  expect(project.read('minutes.md')).toBe('Nothing.\n')
  await button(app.chat, 'Show its work').click()
  await expect(app.dialog).toContainText('Minutes taken.')
  await expectAccessible(app)
})

test("MCP: a project's server and its calls ask, and Settings manages servers", async ({
  launch,
  model,
  project,
}) => {
  const everything = { command: 'node', args: [EVERYTHING], env: { GREETING: 'hi' } }
  project.write('.mcp.json', JSON.stringify({ mcpServers: { everything } }))
  model.willCall('mcp__everything__echo', { message: '你好' })
  const app = await launch({ args: ['--prompt', 'Echo'] })
  await expect(app.approval).toContainText(EVERYTHING)
  await expect(app.approval).toContainText('GREETING')
  await expectAccessible(app)
  await app.approve()
  await expect(app.approval).toContainText('Call this tool?')
  await expectAccessible(app)
  await app.approve()
  await expect(app.chat).toContainText('Echo: 你好')
  await app.idle()

  await app.menu('settings')
  await app.dialog.getByRole('tab', { name: 'Extensions' }).click()
  await button(app.dialog, 'Add a server').click()
  await app.dialog.getByRole('textbox', { name: 'Name', exact: true }).fill('mine')
  await app.dialog.getByRole('textbox', { name: 'Command or address' }).fill(`node "${EVERYTHING}"`)
  await expectAccessible(app)
  await app.page.keyboard.press('Enter')
  const mine = app.dialog.getByRole('listitem').filter({ hasText: 'Yours' })
  await expect(mine).toContainText('Ready')
  await mine.getByText(/^\d+ tools$/).click()
  await expect(mine.getByText('echo')).toBeVisible()
  await mine.getByText('Log', { exact: true }).click()
  await expect(mine.getByText(/Starting default/)).toBeVisible()
  await expectAccessible(app)
  await button(mine, 'Remove mine').click()
  await expect(mine).toHaveCount(0)
})
