import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, Project, test } from '../support/app.ts'

const row = (app, title) => app.sidebar.getByRole('listitem').filter({ hasText: title })

async function act(app, title, action) {
  await row(app, title).getByRole('button', { name: 'Conversation actions' }).click()
  await app.page.getByRole('menuitem', { name: action }).click()
}

async function converse(app, model, message, reply) {
  model.willSay(reply)
  await app.send(message)
  await expect(app.chat).toContainText(reply)
  await app.idle()
}

async function startAnother(app) {
  await app.sidebar.getByRole('button', { name: 'New conversation' }).click()
  await expect(app.page.getByRole('heading', { level: 1 })).toContainText('Untitled conversation')
}

test('a conversation is renamed, exported and deleted', async ({ app, model, home }) => {
  await converse(app, model, 'First topic', 'About the first.')
  await startAnother(app)
  await converse(app, model, 'Second topic', 'About the second.')

  await act(app, 'Second topic', 'Rename')
  const field = app.dialog.getByRole('textbox', { name: 'Title' })
  await field.fill('第二个')
  await field.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await field.pressSequentially('!')
  await field.press('Enter')
  await expect(app.page.getByRole('heading', { level: 1 })).toContainText('第二个!')

  const filePath = join(home, 'exported.md')
  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath: path })
  }, filePath)
  await act(app, '第二个', 'Export as Markdown')
  await expect(app.page.getByText('has been exported')).toBeVisible()
  expect(readFileSync(filePath, 'utf8')).toContain('About the second.')

  await act(app, '第二个', 'Delete')
  await app.dialog.getByRole('button', { name: 'Delete' }).click()
  await expect(row(app, '第二个')).toHaveCount(0)
  await expect(app.chat).toContainText('About the first.')
})

test('search finds Chinese text in another conversation and opens it', async ({ app, model }) => {
  await converse(app, model, 'Who are you', '我是小明，来自三年二班。')
  await startAnother(app)

  await app.page.keyboard.press('ControlOrMeta+Shift+F')
  await expect(app.sidebar.getByRole('searchbox')).toBeFocused()
  await app.page.keyboard.insertText('三年')
  await app.sidebar.getByRole('link', { name: /来自\s?三年\s?二班/ }).click()
  await expect(app.chat).toContainText('我是小明')
})

test('a waiting conversation is marked, notifies, and takes no keys from another', async ({
  app,
  model,
  project,
}) => {
  let ask
  const asked = new Promise((resolve) => (ask = resolve))
  model.will(() => asked)
  await app.send('Background job')
  await expect(row(app, 'Background job').getByRole('img', { name: 'Working' })).toBeVisible()
  await startAnother(app)
  await app.electron.evaluate(({ BrowserWindow, Notification }) => {
    BrowserWindow.getAllWindows()[0].isFocused = () => false
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      globalThis.notified = this
    }
  })

  ask({ calls: [{ name: 'bash', input: { command: 'touch made' } }] })
  await expect(
    row(app, 'Background job').getByRole('img', { name: 'Waiting for your answer' }),
  ).toBeVisible()
  await app.composer.press('y')
  await expect(app.composer).toHaveValue('y')
  expect(project.has('made')).toBe(false)

  const notified = await app.electron.evaluate(() => {
    globalThis.notified.emit('click')
    return [globalThis.notified.title, globalThis.notified.body]
  })
  expect(notified).toEqual(['Background job', 'Waiting for your answer'])
  await expect(app.approval).toContainText('touch made')
})

test('a conversation in a git worktree writes there, not in the folder', async ({
  launch,
  model,
  project,
}) => {
  project.write('a.txt', 'a\n')
  project.sh(
    'git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm Start',
  )
  const app = await launch()
  await expect(app.composer).toBeVisible()

  await app.menu('new-worktree')
  await expect(app.page.getByText('project (worktree)')).toBeVisible()
  model.willCall('write_file', { path: 'apart.txt', content: 'x\n' })
  await app.send('Write it')
  await app.approve()

  await expect(app.tree).toContainText('apart.txt')
  expect(project.has('apart.txt')).toBe(false)
  await expect(app.sidebar.getByRole('group', { name: 'project' })).toContainText('Write it')

  await act(app, 'Write it', 'Delete')
  const press = (name) => app.dialog.getByRole('button', { name }).click()
  await press('Remove the worktree')
  await expect(app.dialog).toContainText('apart.txt')
  await press(/^Remove/)
  await expect(app.dialog.getByRole('button', { name: 'Delete' })).toBeVisible()
  await expect(app.dialog).not.toContainText('worktree')
  expect(project.sh('git worktree list')).not.toContain('countersign/')
  await press('Delete')
  await expect(row(app, 'Write it')).toHaveCount(0)
})

test("a conversation of another folder brings that folder's files, also after a restart", async ({
  launch,
  model,
  project,
  home,
}) => {
  project.write('first.txt', '')
  const first = await launch()
  await converse(first, model, 'In the first folder', 'Noted.')
  await first.quit()

  const other = new Project(join(home, 'other'))
  other.write('second.txt', '')
  const app = await launch({ folder: other.root })
  for (const [title, file] of [
    ['In the first folder', 'first.txt'],
    ['Untitled', 'second.txt'],
    ['In the first folder', 'first.txt'],
  ]) {
    await row(app, title).getByRole('link').click()
    await expect(app.tree).toContainText(file)
  }
})
