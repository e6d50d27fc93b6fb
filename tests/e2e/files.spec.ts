import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import iconv from 'iconv-lite'
import { expect, test } from '../support/app.ts'
import { writeFiles } from '../support/temp-folder.ts'

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

const row = (app, name) => app.tree.getByRole('treeitem', { name, exact: true })
const viewer = (app, path) => app.page.getByRole('region', { name: path, exact: true })

test('the tree follows the disk, and works by keyboard and by filter', async ({
  launch,
  project,
}) => {
  writeFiles(project.root, { '.gitignore': 'out', 'out/built.js': '', 'src/ui/button.ts': 'press' })
  const app = await launch()
  await expect(row(app, 'out')).toHaveAttribute('aria-description', 'ignored')
  await app.tree.focus()
  for (const key of ['ArrowRight', 's', 'ArrowRight']) await app.page.keyboard.press(key)
  await expect(app.tree.getByRole('treeitem')).toHaveText([
    'out',
    'built.js',
    'src',
    'ui',
    '.gitignore',
  ])

  project.write('src/牛马.md', '')
  rmSync(project.path('out'), { recursive: true })
  await expect(app.tree.getByRole('treeitem')).toHaveText(['src', 'ui', '牛马.md', '.gitignore'])

  const filter = app.page.getByRole('textbox', { name: 'Filter files' })
  await filter.fill('uibtn')
  await expect(app.tree.getByRole('treeitem')).toHaveText([/^button\.ts/])
  await filter.press('Enter')
  await expect(viewer(app, 'src/ui/button.ts')).toContainText('press')
  await filter.press('Escape')
  await expect(row(app, 'button.ts')).toHaveAttribute('aria-selected', 'true')
})

test('of a huge directory only the rows in view are drawn', async ({ launch, project }) => {
  for (let at = 0; at < 3000; at++) project.write(`many/f${at}`, '')
  const app = await launch()
  await row(app, 'many').click()
  await expect(row(app, 'f0')).toBeVisible()
  await app.page.keyboard.press('End')
  await expect(row(app, 'f2999')).toBeInViewport()
  expect(await app.tree.getByRole('treeitem').count()).toBeLessThan(100)
})

test('the tree marks git status and what the agent changed', async ({ launch, project, model }) => {
  project.write('staged.txt', 'a')
  project.sh('git init -q; git add .')
  const app = await launch()
  await expect(row(app, 'staged.txt')).toHaveAttribute('aria-description', 'added')

  model.willCall('write_file', { path: 'note.txt', content: 'hello\n' })
  model.willCall('grep', { pattern: 'hel+o' })
  model.willSay('Done.')
  await app.send('Write a note')
  await app.approve()
  await expect(row(app, 'note.txt')).toHaveAttribute(
    'aria-description',
    'changed by the agent · untracked',
  )
  expect(model.lastToolResult()).toBe('note.txt:1:hello')
})

test('the viewer shows each kind of file, live, and opens at a line', async ({
  launch,
  project,
  model,
}) => {
  const lines = Array.from({ length: 5000 }, (_, at) => `const value${at + 1} = true`)
  writeFiles(project.root, {
    'README.md': '# Title\n',
    'gbk.txt': iconv.encode('我是小明，来自三年二班。今天的天气很好。\r\n', 'gbk'),
    'dot.png': Buffer.from(PIXEL, 'base64'),
    'src/long.ts': lines.join('\n'),
  })
  const app = await launch()
  await row(app, 'README.md').click()
  await expect(viewer(app, 'README.md').getByRole('heading', { name: 'Title' })).toBeVisible()
  project.write('README.md', '# Other\n')
  await app.page.getByRole('button', { name: 'Show source' }).click()
  await expect(viewer(app, 'README.md')).toContainText('# Other')

  await row(app, 'gbk.txt').click()
  await expect(viewer(app, 'gbk.txt')).toContainText('我是小明')
  await row(app, 'dot.png').click()
  await expect(viewer(app, 'dot.png').getByRole('img')).toHaveJSProperty('naturalWidth', 1)

  model.willSay('See src/long.ts:4000')
  await app.send('Where?')
  await app.chat.getByRole('link').click()
  const marked = viewer(app, 'src/long.ts').locator('[aria-current]')
  await expect(marked).toHaveText('const value4000 = true')
  await expect(marked).toBeInViewport()

  for (const colorScheme of ['light', 'dark']) {
    await app.page.emulateMedia({ colorScheme })
    const axe = new AxeBuilder({ page: app.page })
      .setLegacyMode()
      .include('.files')
      .include('.viewer')
    expect((await axe.analyze()).violations).toEqual([])
  }
})

test('the page reads nothing outside an open folder', async ({ launch, project, home }) => {
  writeFiles(home, { 'private.txt': 'private' })
  symlinkSync(join(home, 'private.txt'), project.path('link.txt'))
  const app = await launch()
  await row(app, 'link.txt').click()
  await expect(viewer(app, 'link.txt')).toContainText('lies outside the folder')
  const answer = await app.page.evaluate(
    (folder) => window.countersign.request('files:read', { folder, path: 'private.txt' }),
    home,
  )
  expect(answer.problem.key).toBe('files:notOpen')
})

test('"Open in editor" hands a script to the editor and does not run it', async ({
  launch,
  project,
  home,
}) => {
  test.skip(process.platform === 'win32', 'The stand-in editor is a shell script.')
  const [bin, opened] = [join(home, 'bin'), join(home, 'opened')]
  writeFiles(home, {
    'bin/code': `#!/bin/sh\necho "$@" > '${opened}'\n`,
    '.profile': `PATH='${bin}':$PATH\n`,
  })
  project.write('run.sh', `#!/bin/sh\ntouch '${project.path('ran')}'\n`)
  for (const script of [join(bin, 'code'), project.path('run.sh')]) chmodSync(script, 0o755)
  const app = await launch({ env: { PATH: `${bin}${delimiter}${process.env.PATH}` } })
  await row(app, 'run.sh').click({ button: 'right' })
  await app.page.getByRole('menuitem', { name: 'Open in editor' }).click()
  await expect
    .poll(() => existsSync(opened) && readFileSync(opened, 'utf8'))
    .toBe(`--goto ${project.path('run.sh')}:1\n`)
  expect(project.has('ran')).toBe(false)
})

test('a name that ends in .asar is a file like any other', async ({ launch, project, model }) => {
  project.write('notes.asar', 'first word\n')
  model.willCall('edit_file', { path: 'notes.asar', old_text: 'first', new_text: 'second' })
  model.willCall('read_file', { path: 'notes.asar' })
  model.willCall('grep', { pattern: 'word' })
  model.willSay('Finished.')
  const app = await launch()
  await app.send('Edit the notes')
  await app.approve()
  await expect(app.chat).toContainText('Finished.')
  expect(model.toolResults().map(({ text }) => text)).toEqual([
    'Edited notes.asar at line 1.',
    '1\tsecond word',
    'notes.asar:1:second word',
  ])
  await row(app, 'notes.asar').click()
  await expect(viewer(app, 'notes.asar')).toContainText('second word')
})

test('links in a viewed document start at its own folder', async ({ launch, project }) => {
  project.write('README.md', '[The guide](docs/guide.md)\n')
  project.write('docs/guide.md', '[Its rules](rules.md#always)\n')
  project.write('docs/rules.md', '[Back home](../README.md)\n')
  const app = await launch()
  await app.tree.getByText('README.md').click()
  for (const name of ['The guide', 'Its rules', 'Back home']) {
    await app.page.getByRole('link', { name }).click()
  }
  await expect(app.page.getByRole('region', { name: 'README.md' })).toContainText('The guide')
})
