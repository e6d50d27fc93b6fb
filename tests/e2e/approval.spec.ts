import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, isWindows, test } from '../support/app.ts'
import { button, compose, converse, expectAccessible, holdTurn } from '../support/chat.ts'

const touch = (name) => ({ name: 'bash', input: { command: `touch ${name}` } })

test('typing for the composer answers nothing and is not lost', async ({ app, model, project }) => {
  const answer = holdTurn(model, { calls: [touch('p')] })
  await app.send('Go')
  await app.page.keyboard.type('a')
  answer()
  // Keeps typing without a pause, however long the prompt takes to come.
  while (!(await app.approval.isVisible())) await app.page.keyboard.press('ArrowRight')
  await app.page.keyboard.type('ny day', { delay: 40 })
  await app.page.keyboard.press('Enter')

  await expect(app.composer).toHaveValue('any day')
  expect(model.requests).toHaveLength(1)
  await app.answerByKey('y')
  await app.idle()
  expect(project.has('p')).toBe(true)
  await expect(app.composer).toHaveValue('any day')
  await expect(app.composer).toBeFocused()
})

test('Enter and Space never approve, and a sentence lands in the reason', async ({
  app,
  model,
  project,
}) => {
  model.will({ calls: [touch('p')] })
  await app.send('Go')
  await expect(app.approval).toBeFocused()
  await app.page.keyboard.press('Enter')
  const reason = app.approval.getByRole('textbox', { name: 'Reason' })
  for (const sentence of ['you should keep that file', 'No, later', ' only']) {
    await reason.clear()
    await app.approval.getByRole('heading').click()
    await expect(app.approval).toHaveAttribute('data-armed', 'true')
    await app.page.keyboard.type(sentence)
    await expect(reason).toHaveValue(sentence)
  }
  await app.answerByKey('Escape')
  await app.idle()
  expect(project.has('p')).toBe(false)
  expect(model.lastToolResult()).toContain('denied')
})

test('a held Y, or a double click, answers one prompt only', async ({ app, model, project }) => {
  model.will({ calls: [touch('one'), touch('two'), touch('three')] })
  await app.send('Go')
  await expect(app.approval).toBeFocused()
  await app.page.keyboard.down('y')
  await expect(app.approval).toContainText('touch two')
  await app.page.keyboard.down('y')
  await expect(app.approval).toBeFocused()
  await app.page.keyboard.down('y')
  await app.page.keyboard.up('y')
  await expect(app.composer).toHaveValue('')
  await expect(app.approval).toContainText('touch two')

  await app.approve()
  await expect(app.approval).toContainText('touch three')
  await app.page.mouse.down({ clickCount: 2 })
  await app.page.mouse.up({ clickCount: 2 })
  await app.deny()
  await app.idle()
  expect(['one', 'two', 'three'].filter(project.has)).toEqual(['one', 'two'])
})

for (const [shape, command] of Object.entries({
  '200 lines': `${'echo line\n'.repeat(199)}touch p`,
  'one long line': `echo ${'x'.repeat(5000)}; touch p`,
})) {
  test(`in the smallest window, a command of ${shape} can be read whole`, async ({
    app,
    model,
  }) => {
    await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].setSize(1, 1),
    )
    model.willCall('bash', { command })
    await app.send('Go')
    await expect(app.approval.locator('pre')).toHaveText(command)
    await expect(app.approval).toContainText('There is more below')
    for (const name of ['Approve', 'Deny']) {
      await expect(app.approval.getByRole('button', { name })).toBeInViewport({ ratio: 0.99 })
    }
    const details = app.approval.getByRole('group', { name: 'Details' })
    expect(await details.evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0)
    await app.approval.getByRole('button', { name: 'There is more below' }).click()
    await expect(app.approval).not.toContainText('There is more below')
  })
}

test('control and direction characters are shown, not obeyed', async ({ app, model }) => {
  model.willCall('bash', { command: 'echo safe\u202e\u001b[2K\rtouch p' })
  await app.send('Go')
  await expect(app.approval).toContainText('touch p')
  expect(await app.approval.textContent()).not.toMatch(/[\u202e\u001b\r]/)
})

test('a reloaded window approves nothing and asks again; Stop takes the question away', async ({
  app,
  model,
  project,
}) => {
  model.will({ calls: [touch('p')] })
  await app.send('Go')
  await expect(app.approval).toBeVisible()
  await app.page.reload()
  await expect(app.approval).toContainText('touch p')
  await app.page.getByRole('button', { name: 'Stop' }).click()
  await expect(app.approval).toHaveCount(0)
  await app.idle()
  expect(project.has('p')).toBe(false)
})

test('the person edits a command, picks a hunk, and edits a file in a changeset', async ({
  app,
  model,
  project,
}) => {
  const lines = Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join('')
  project.write('f', `old\n${lines}old\n`)
  model.will({ calls: [touch('theirs')] })
  model.will({
    calls: [
      {
        name: 'edit_file',
        input: { path: 'f', old_text: 'old', new_text: 'new', replace_all: true },
      },
      { name: 'write_file', input: { path: 'g', content: 'theirs\n' } },
    ],
  })
  await app.send('Go')
  await app.approval.getByRole('button', { name: 'Edit' }).click()
  await app.approval.getByRole('textbox', { name: 'Command' }).fill('touch mine')
  await app.approve()

  await expect(app.approval).toContainText('Apply these changes?')
  await app.approval.getByRole('button', { name: 'Edit' }).last().click()
  await app.approval.getByRole('textbox', { name: 'Content of g' }).fill('mine\n')
  await app.approval.getByRole('checkbox', { name: 'Apply change 1' }).uncheck()
  await app.answerByKey('y')
  await app.idle()

  expect(['theirs', 'mine'].filter(project.has)).toEqual(['mine'])
  expect([project.read('f'), project.read('g')]).toEqual([`old\n${lines}new\n`, 'mine\n'])
})

test('running outside the sandbox asks even in auto mode, and offers no rule', async ({
  launch,
  model,
}) => {
  test.skip(isWindows, 'Windows has no sandbox, and so no auto mode')
  model
    .willCall('bash', { command: 'echo inside' })
    .willCall('bash', { command: 'echo out', outside: true })
  const app = await launch({ args: ['--mode', 'auto', '--prompt', 'Go'] })
  await expect(app.approval).toContainText('Run this outside the sandbox?')
  await expect(app.approval.getByRole('button', { name: 'Always' })).toHaveCount(0)
  expect(model.lastToolResult()).toContain('inside')
})

test('a word being composed never answers, and Y and N work once it is done', async ({
  app,
  model,
  project,
}) => {
  const answer = holdTurn(model, { calls: [touch('one'), touch('two')] })
  await app.page.clock.install()
  await app.send('Go')
  const word = await compose(app, 'ni')
  answer()
  await expect(app.approval).toBeVisible()
  await app.page.clock.runFor(3000)
  await expect(app.composer).toBeFocused()
  await word.press('y', 'KeyY')
  await word.commit('你有')
  await expect(app.approval).toContainText('touch one')

  // Outside a text field, an input method leaves the keys alone.
  await expect(app.approval).toBeFocused()
  await app.answerByKey('y')
  await app.approval.getByRole('textbox', { name: 'Reason' }).fill('no ')
  const reason = await compose(app, 'bu')
  await reason.press('Enter')
  await reason.press('Escape')
  await reason.commit('不')
  await app.approval.getByRole('heading').click()
  await app.answerByKey('n')
  await app.idle()
  expect(['one', 'two'].filter(project.has)).toEqual(['one'])
  expect(model.lastToolResult()).toContain('no 不')
  await expect(app.composer).toHaveValue('你有')
})

test('a new prompt takes the focus from the tree or a field, and gives it back', async ({
  app,
  model,
  project,
}) => {
  const filter = app.page.getByRole('textbox', { name: 'Filter files' })
  for (const [name, place] of Object.entries({ one: app.tree, two: filter })) {
    const answer = holdTurn(model, { calls: [touch(name)] })
    model.willSay(`Made ${name}.`)
    await app.send('Go')
    await place.focus()
    answer()
    await app.answerByKey('y')
    await expect(app.chat).toContainText(`Made ${name}.`)
    await app.idle()
    expect(project.has(name)).toBe(true)
    await expect(place).toBeFocused()
  }
})

test('typing in another field answers nothing, before or after the prompt is ready', async ({
  app,
  model,
  project,
}) => {
  const filter = app.page.getByRole('textbox', { name: 'Filter files' })
  const answer = holdTurn(model, { calls: [touch('p')] })
  await app.send('Go')
  await filter.focus()
  answer()
  while (!(await app.approval.isVisible())) await app.page.keyboard.press('ArrowRight')
  await app.page.keyboard.type('any-sync-any-sync-any', { delay: 50 })
  await expect(app.approval).toBeFocused()
  await expect(filter).toHaveValue('any-sync-any-sync-any')
  await filter.clear()
  await filter.press('y')
  await expect(filter).toHaveValue('y')
  await app.deny()
  expect(project.has('p')).toBe(false)
})

test('a waiting prompt takes no keys from the terminal or another conversation', async ({
  app,
  model,
  project,
}) => {
  const answer = holdTurn(model, { calls: [touch('p')] })
  await app.send('Waiting one')
  await app.page.keyboard.press('Control+`')
  const terminal = app.page.getByRole('textbox', { name: 'Terminal input' })
  await expect(terminal).toBeFocused()
  answer()
  await expect(app.approval).toHaveAttribute('data-armed', 'true')
  await expect(terminal).toBeFocused()
  await app.page.keyboard.type('yn')
  await expect(app.page.getByRole('region', { name: 'Terminal' })).toContainText('yn')

  await app.menu('new-conversation')
  await expect(app.approval).toHaveCount(0)
  await app.composer.pressSequentially('yn')
  await expect(app.composer).toHaveValue('yn')
  await converse(app, model, 'Other one', 'Not blocked.')

  await app.sidebar.getByText('Waiting one').click()
  await expect(app.approval).toContainText('touch p')
  expect(project.has('p')).toBe(false)
  await app.answerByKey('y')
  await expect.poll(() => project.has('p')).toBe(true)
})

test('without a sandbox the prompt and the footer say so, and auto mode is not offered', async ({
  launch,
  model,
  home,
}) => {
  test.skip(process.platform !== 'linux', 'Only on Linux is the sandbox a program to install')
  const bin = join(home, 'bin')
  mkdirSync(bin)
  symlinkSync('/bin/bash', join(bin, 'bash'))
  model.willCall('bash', { command: 'echo hi' })
  const app = await launch({ args: ['--prompt', 'Go'], env: { PATH: bin } })
  await expect(app.approval).toContainText('Not confined')
  await expect(app.approval).toContainText('bubblewrap')
  await expect(button(app.page, 'No sandbox')).toBeVisible()
  await expectAccessible(app)
  await app.deny()
  await button(app.page, 'Mode: Ask').click()
  await expect(app.page.getByRole('menuitem')).toHaveText([/^Ask/, /^Plan/])
})
