import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, isWindows, test } from '../support/app.ts'
import { hasBubblewrap } from '../support/sandbox.ts'

const button = (scope, name) => scope.getByRole('button', { name })
const dialogOf = (app) => app.page.getByRole('dialog')

/** One turn in which every call is approved. */
async function turn(app, model, text, ...calls) {
  for (const [name, input] of calls) model.willCall(name, input)
  model.willSay(`Finished: ${text}`)
  await app.send(text)
  for (const _ of calls) await app.approve()
  await expect(app.chat).toContainText(`Finished: ${text}`)
  await app.idle()
}

const edit = (path, from, to) => ['edit_file', { path, old_text: from, new_text: to }]
const bash = (command) => ['bash', { command }]

test('one click undoes a turn of edits, the model is told, and Redo brings it back', async ({
  launch,
  model,
  project,
}) => {
  project.write('a.txt', 'old\n')
  const app = await launch()
  const create = ['write_file', { path: 'new/b.txt', content: 'b\n' }]
  await turn(app, model, 'Change it', edit('a.txt', 'old', 'new'), create)

  await button(app.page, /^Undo turn/).click()
  await expect(button(app.page, 'Redo')).toBeVisible()
  expect([project.read('a.txt'), project.has('new')]).toEqual(['old\n', false])
  await turn(app, model, 'And now?')
  expect(model.requests.at(-1).raw).toContain('The user undid')

  await button(app.page, 'Redo').click()
  await expect.poll(() => project.has('new/b.txt')).toBe(true)
  await expect.poll(() => project.read('a.txt')).toBe('new\n')
  await expect(app.chat).toContainText(/Undid the changes.*Brought back the changes/)
  await expect(button(app.page, 'Redo')).toHaveCount(0)

  await button(app.page, 'Undo again').click()
  await expect(button(app.page, 'Redo')).toBeVisible()
  expect(project.read('a.txt')).toBe('old\n')
})

test('a command’s files are listed first, and one can be left out', async ({
  launch,
  model,
  project,
}) => {
  project.write('.env', 'A=1\n')
  project.write('notes.md', 'notes\n')
  project.write('node_modules/p/index.js', '')
  const app = await launch()
  await turn(app, model, 'Clean up', bash('rm -r .env node_modules; echo more >>notes.md'))
  await expect(app.chat).toContainText('a dependency or build folder')

  await button(app.page, /^Undo turn/).click()
  await dialogOf(app).getByRole('checkbox', { name: 'notes.md' }).uncheck()
  expect(await app.violations()).toEqual([])
  await button(dialogOf(app), 'Undo 1 file').click()
  await expect(dialogOf(app)).toBeHidden()
  expect([project.read('.env'), project.read('notes.md')]).toEqual(['A=1\n', 'notes\nmore\n'])
})

test('a file that I edited since is shown as a conflict and kept', async ({
  launch,
  model,
  project,
}) => {
  project.write('a', 'a\n')
  project.write('b', 'b\n')
  const app = await launch()
  await turn(app, model, 'Shout', edit('a', 'a', 'A'), edit('b', 'b', 'B'))
  project.write('b', 'my version\n')

  await button(app.page, /^Undo turn/).click()
  await expect(dialogOf(app)).toContainText('Conflict')
  await expect(dialogOf(app)).toContainText('my version')
  await button(dialogOf(app), /^Undo/).click()
  await expect(dialogOf(app)).toBeHidden()
  expect([project.read('a'), project.read('b')]).toEqual(['a\n', 'my version\n'])
})

test('what a command did before the app was killed can be undone', async ({
  launch,
  model,
  project,
}) => {
  project.write('sub/a', 'precious\n')
  const first = await launch()
  model.willCall(...bash('rm sub/a; sleep 300'))
  await first.send('Tidy')
  await first.approve()
  await expect.poll(() => project.has('sub/a')).toBe(false)
  await first.kill()

  const app = await launch()
  await button(app.page, /^Undo turn/).click()
  await button(dialogOf(app), /^Undo/).click()
  await expect(dialogOf(app)).toBeHidden()
  expect(project.read('sub/a')).toBe('precious\n')
})

test('without its data, undo says so and deletes nothing', async ({
  app,
  model,
  project,
  dataDir,
}) => {
  test.skip(isWindows, 'Windows lets nobody delete a database that is open')
  await turn(app, model, 'Make it', ['write_file', { path: 'b', content: 'b' }])
  const [hash] = readdirSync(join(dataDir, 'folders'))
  rmSync(join(dataDir, 'folders', hash, 'undo'), { recursive: true })
  await button(app.page, /^Undo turn/).click()
  await expect(app.page.getByRole('alert').last()).toContainText(
    'undo data for this change is missing',
  )
  expect(project.has('b')).toBe(true)
})

test('Changes shows the conversation as one diff, and a rewind takes it back', async ({
  launch,
  model,
  project,
}) => {
  project.write('a.txt', 'first\n')
  const app = await launch()
  await turn(app, model, 'Step one', edit('a.txt', 'first', 'second'))
  await turn(app, model, 'Step two', edit('a.txt', 'second', 'third'))

  await button(app.page, /^Review changes/)
    .first()
    .click()
  const review = app.page.getByRole('region', { name: 'Review' })
  await expect(review).toContainText(/first.*third/)
  await expect(review).not.toContainText('second')
  await app.page.keyboard.press('Escape')

  await button(app.chat, /rewind/i)
    .last()
    .click()
  await button(dialogOf(app), 'Undo and rewind').click()
  await expect(app.composer).toHaveValue('Step two')
  await expect(app.chat).not.toContainText('Step two')
  expect(project.read('a.txt')).toBe('second\n')
  await expect(button(app.chat, 'Redo')).toBeVisible()
})

test('Preview shows what a command would do, to me alone', async ({ launch, model, project }) => {
  project.write('a.txt', 'old\n')
  const app = await launch()
  const status = await app.page.evaluate(() => window.countersign.request('sandbox:status'))
  test.skip(!hasBubblewrap, 'needs bubblewrap')
  test.skip(!status.value.canPreview, 'This machine has no overlay to preview on.')
  model.willCall(...bash('echo $((6 * 7))nd >a.txt; echo $((7 * 11))th'))
  model.willSay('Understood.')
  await app.send('Try it')

  await button(app.approval, /^Preview/).click()
  await expect(app.approval).toContainText(/42nd.*77th.*The real run may differ/)
  expect(await app.violations()).toEqual([])
  await app.deny()
  await expect(app.chat).toContainText('Understood.')
  expect(project.read('a.txt')).toBe('old\n')
  expect(model.requests.at(-1).raw).not.toMatch(/42nd|77th/)
})

test('a command that a rule refuses is not previewed', async ({ app, model, project }) => {
  const status = await app.page.evaluate(() => window.countersign.request('sandbox:status'))
  test.skip(!hasBubblewrap, 'needs bubblewrap')
  test.skip(!status.value.canPreview, 'This machine has no overlay to preview on.')
  model.willCall(...bash('touch a'))
  await app.send('Try it')
  await expect(app.approval).toBeVisible()
  const match = { kind: 'command', words: ['touch'], isExact: false }
  const rule = { folder: project.root, decision: 'deny', match }
  await app.page.evaluate((args) => window.countersign.request('rules:add', args), rule)

  await button(app.approval, /^Preview/).click()
  await expect(app.approval).toContainText('would be refused')
})
