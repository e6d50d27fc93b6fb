import { expect, test } from '../support/app.ts'
import { button, converse, expectAccessible } from '../support/chat.ts'

async function work(app, model, calls) {
  const reply = `Finished after ${model.requests.length} requests.`
  for (const [name, input] of calls) model.willCall(name, input)
  model.willSay(reply)
  await app.send('Go')
  for (const [name] of calls) if (name !== 'read_file') await app.approve()
  await expect(app.chat).toContainText(reply)
  await app.idle()
}

test('finished steps fold, failures stay, and the receipt has the evidence', async ({
  app,
  model,
  project,
}) => {
  project.write('answer.txt', 'wrong\n')
  project.write('test.sh', 'cat answer.txt; grep -q right answer.txt\n')
  const receipt = app.chat.getByRole('group', { name: 'Receipt' }).last()
  await work(app, model, [
    ['read_file', { path: 'answer.txt' }],
    ['bash', { command: 'echo $((6 * 7))-hidden' }],
    ['bash', { command: 'sh test.sh | tail -1' }],
    ['write_file', { path: 'answer.txt', content: 'right\nindeed\n' }],
    ['bash', { command: 'sh test.sh || true' }],
  ])
  await expect(button(app.chat, 'Read 1 file, ran 1 command')).toBeVisible()
  await expect(app.chat).not.toContainText('42-hidden')
  await expect(app.chat.getByText('Tests failed (exit 1)')).toBeVisible()
  await expect(receipt).toContainText('1 file changed+2 −1')
  await expect(receipt).toContainText('Tests passed after the last edit')
  await expectAccessible(app)

  project.write('answer.txt', 'the person’s own\n')
  await expect(receipt).toContainText('1 file changed since the tests ran')

  await app.menu('find')
  await app.page.getByRole('textbox', { name: 'Find in conversation' }).fill('42-hidden')
  await expect(app.chat.getByText('42-hidden')).toBeInViewport()
  await app.page.keyboard.press('Escape')

  await work(app, model, [
    ['bash', { command: 'echo "<svg xmlns=\'http://www.w3.org/2000/svg\'/>" > plot.svg' }],
  ])
  await expect(receipt).toContainText('1 file changed since the tests ran')
  await expect(app.chat.getByRole('img', { name: 'plot.svg' })).toBeAttached()
})

test('formulas, pastes, package names and a process’s log', async ({ app, model, project }) => {
  project.write('src/types/node.ts', '')
  model.willSay('It is $x^2$ for $5 or $6, in 3~5 or 10~20 minutes.')
  await app.composer.fill('install @types/node')
  await expect(app.page.getByRole('option', { name: 'src/types/node.ts' })).toBeVisible()
  await app.composer.press('Enter')
  await expect(app.chat).toContainText('install @types/node')
  await expect(app.chat).toContainText('for $5 or $6, in 3~5 or 10~20 minutes.')
  await expect(app.chat.locator('math msup')).toHaveCount(1)
  await app.idle()

  await converse(app, model, 'line\n'.repeat(400), 'Long.')
  expect((await app.chat.locator('.chat-bubble').last().boundingBox()).height).toBeLessThan(400)
  const isLeftToTheField = await app.composer.evaluate((field) => {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', 'a\tb')
    clipboardData.items.add(new File(['x'], 'image.png', { type: 'image/png' }))
    return field.dispatchEvent(
      new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
    )
  })
  expect(isLeftToTheField).toBe(true)

  const command =
    'echo $((1 + 1))nd; until [ -e go ]; do sleep 0.1; done; echo $((1 + 2))rd; sleep 60'
  await work(app, model, [['bash', { command, background: true }]])
  await button(app.page, 'Show output').click()
  await expect(app.dialog).toContainText('2nd')
  project.write('go', '')
  await expect(app.dialog).toContainText('3rd')
  await expectAccessible(app)
})

test('a fork’s draft has the message and its attachments', async ({ app, model }) => {
  const notes = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('okapi') }
  await app.page.locator('input[type=file]').setInputFiles(notes)
  await expect(button(app.page, 'Remove notes.txt')).toBeVisible()
  await converse(app, model, 'Read this', 'Seen.')
  await button(app.chat, 'Fork from here').click()
  await expect(app.sidebar.getByRole('link', { name: 'Read this (2)' })).toBeVisible()
  await expect(app.composer).toHaveValue('Read this')
  await expect(button(app.page, 'Remove notes.txt')).toBeVisible()
})

test('an empty conversation is reused, and a removed folder comes back whole', async ({
  app,
  model,
  project,
}) => {
  await converse(app, model, 'Keep me', 'Kept.')
  for (let round = 0; round < 3; round++) {
    await app.menu('new-conversation')
    await expect(app.chat).not.toContainText('Kept.')
  }
  await expect(app.sidebar.getByRole('link')).toHaveCount(2)

  await button(app.sidebar, 'Folder actions').press('Enter')
  await app.page.getByRole('menuitem', { name: 'Remove from the sidebar' }).click()
  await expect(app.page.getByRole('link', { name: 'Keep me' })).toHaveCount(0)
  await app.willPick(project.root)
  await app.menu('open-folder')
  await expect(app.sidebar.getByRole('link', { name: 'Keep me' })).toBeVisible()
})
