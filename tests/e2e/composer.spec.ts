import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { button, compose, converse, expectAccessible, holdTurn } from '../support/chat.ts'

/** Hands the window a file as a paste or a drop does. Without `bytes` it is a picture. */
const give = (app, how, name, bytes?) =>
  app.composer.evaluate(
    async (field, file) => {
      const canvas = new OffscreenCanvas(80, 50)
      canvas.getContext('2d').fillRect(10, 10, 60, 30)
      const blob = file.bytes
        ? new Blob([new Uint8Array(file.bytes)])
        : await canvas.convertToBlob()
      const data = new DataTransfer()
      data.items.add(new File([blob], file.name, { type: blob.type }))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      const Event = file.how === 'paste' ? ClipboardEvent : DragEvent
      field.dispatchEvent(new Event(file.how, init))
    },
    { how, name, bytes: bytes && [...bytes] },
  )

test('input methods, new lines, the up arrow and mentions', async ({ app, model, project }) => {
  project.write('docs/read me.md', '')
  await expect(app.composer).toBeFocused()
  const word = await compose(app, 'nihao')
  await word.press('Enter')
  await word.commit('你好')
  await app.composer.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 })
  await expect(app.composer).toHaveValue('你好')
  await app.page.keyboard.press('Shift+Enter')
  await app.page.keyboard.type('again\n')
  await expect(app.chat).toContainText('done')
  await app.idle()
  expect(model.requests).toHaveLength(1)
  expect(model.requests[0].raw).toContain('你好\\nagain')

  await converse(app, model, 'second', 'Noted.')
  for (const [key, text] of [
    ['ArrowUp', 'second'],
    ['ArrowUp', '你好\nagain'],
    ['ArrowDown', 'second'],
    ['ArrowDown', ''],
  ]) {
    await app.composer.press(key)
    await expect(app.composer).toHaveValue(text)
  }

  await app.page.keyboard.type('See @')
  await expect(app.page.getByRole('listbox')).toBeVisible()
  await app.page.keyboard.press('Escape')
  await expect(app.page.getByRole('listbox')).toHaveCount(0)
  await app.composer.fill('See @rdme')
  await app.page.getByRole('option', { name: 'read me.md' }).click()
  await expect(app.composer).toHaveValue('See @"docs/read me.md" ')
  await app.composer.press('ArrowUp')
  await expect(app.composer).toHaveValue('See @"docs/read me.md" ')
})

test('slash commands: skills, compaction and the meters', async ({ launch, model, project }) => {
  for (const name of ['audit', 'bump', 'review', 'ship']) {
    const skill = `---\nname: ${name}\ndescription: How to ${name}\n---\nSteps to ${name}.`
    project.write(`.agents/skills/${name}/SKILL.md`, skill)
  }
  const app = await launch({ dialect: 'chat' })
  await app.composer.fill('/')
  await expect(app.page.getByRole('option', { name: '/compact' })).toBeVisible()
  await app.composer.press('ArrowUp')
  await expect(app.page.getByRole('option', { name: '/ship', selected: true })).toBeInViewport()
  await expectAccessible(app)
  await app.composer.press('Tab')
  await expect(app.composer).toHaveValue('/ship ')
  await converse(app, model, '/ship today', 'Shipped.')
  expect(model.requests[0].raw).toContain('Steps to ship.')
  await expect(app.page.locator('.composer-meters')).toHaveText(/1K tokens.*Context.*Cost unknown/)

  model.willSay('We **shipped** today.')
  await app.send('/compact')
  await expect(app.chat).toContainText('We shipped today.')
  await expect(app.chat).toContainText('Shipped.')
  await app.idle()
  await expectAccessible(app)
  await converse(app, model, '/usr/bin is a folder', 'So it is.')
  expect(model.requests.at(-1).raw).not.toContain('Shipped.')
})

test('pasted and dropped files are sent, and a failed send keeps the draft', async ({
  app,
  model,
}) => {
  await give(app, 'paste', 'shot.png')
  await give(app, 'drop', 'notes.txt', Buffer.from('牛马笔记'))
  await give(app, 'drop', 'program.bin', Buffer.from([0, 1, 2, 0, 0, 0, 255, 0]))
  await expect(button(app.page, /^Remove /)).toHaveCount(3)
  await expectAccessible(app)
  await app.send('Look at these')
  await expect(app.page.getByText('program.bin is neither text nor an image')).toBeVisible()
  await expect(app.composer).toHaveValue('Look at these')

  await button(app.page, 'Remove program.bin').click()
  await converse(app, model, 'Look at these', 'Seen.')
  expect(model.requests[0].raw).toContain('牛马笔记')
  expect(model.requests[0].raw).toContain('"type":"image"')
  await expect(app.chat.getByRole('img', { name: 'Image' })).toHaveAttribute('src', /^data:image/)
  await expect(app.chat).toContainText('notes.txt')
  await expectAccessible(app)
})

test('a message waits for the next step or is taken back; a background process is ended', async ({
  app,
  model,
}) => {
  const call = { name: 'bash', input: { command: 'sleep 300', background: true } }
  const answer = holdTurn(model, { calls: [call] })
  await app.send('Start the server')
  await expect(app.chat).toContainText('Working…')
  await app.send('On second thoughts')
  await button(app.page, 'Take back').click()
  await expect(app.composer).toHaveValue('On second thoughts')
  await app.send('Use port 3000')
  await expect(button(app.page, 'Take back')).toBeVisible()
  await expectAccessible(app)

  answer()
  await app.approve()
  await expect(app.chat).toContainText('Use port 3000')
  await app.idle()
  expect(model.requests[1].raw).toContain('Use port 3000')
  expect(model.requests[1].raw).not.toContain('second thoughts')
  await expectAccessible(app)
  await button(app.page, 'End process').click()
  await expect(button(app.page, 'End process')).toHaveCount(0)
})

test('each conversation keeps its draft, also when the app is killed', async ({
  launch,
  model,
  dataDir,
}) => {
  const open = (app, title) => app.sidebar.getByText(title).click()
  const app = await launch()
  await converse(app, model, 'First topic', 'One.')
  await app.composer.fill('first draft')
  await app.menu('new-conversation')
  await expect(app.composer).toHaveValue('')
  await converse(app, model, 'Second topic', 'Two.')
  await app.composer.fill('第二份草稿')
  await open(app, 'First topic')
  await expect(app.composer).toHaveValue('first draft')

  const saved = () =>
    readdirSync(join(dataDir, 'conversations'), { recursive: true })
      .filter((path) => path.endsWith('draft.json'))
      .map((path) => readFileSync(join(dataDir, 'conversations', path), 'utf8'))
  await expect.poll(() => saved().join()).toContain('第二份草稿')
  await app.kill()

  const again = await launch()
  await open(again, 'Second topic')
  await expect(again.composer).toHaveValue('第二份草稿')
  await open(again, 'First topic')
  await expect(again.composer).toHaveValue('first draft')
  await again.composer.fill('typed just before quitting')
  await again.quit()

  const last = await launch()
  await open(last, 'First topic')
  await expect(last.composer).toHaveValue('typed just before quitting')
})
