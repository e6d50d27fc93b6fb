import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { button, connect, field } from '../support/provider-form.ts'

const KEY = 'sk-first-run-0123456789'

const filesWithKey = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(KEY))
    .map(({ name }) => name)

const FRESH = { folder: null, dialect: 'none' }
const NO_KEYRING = { ...FRESH, args: ['--password-store=basic'] }

test('from the welcome screen through the folder picker to a first approved write', async ({
  launch,
  model,
  project,
  dataDir,
}) => {
  model.key = KEY
  const app = await launch(FRESH)
  const { page } = app
  await connect(page, { address: `${model.url}/v1`, key: 'sk-not-the-right-one' })
  await button(page, 'Test connection').click()
  await expect(page.getByRole('main')).toContainText('did not accept the API key')
  expect(await app.violations()).toEqual([])

  await field(page, 'API key').fill(` ${KEY} `)
  await field(page, 'Model').fill('')
  await button(page, 'List models').click()
  await expect(field(page, 'Model')).toHaveValue('scripted')
  model.willCall('read_file', { path: 'notes.txt' }).willSay('tea')
  await button(page, 'Test connection').click()
  await expect(page.getByRole('main')).toContainText('The connection works.')

  await app.willPick(project.root)
  await button(page, 'Continue').click()
  model.willCall('write_file', { path: 'hello.txt', content: 'hello\n' }).willSay('Written.')
  await app.send('Write a greeting')
  await expect(app.approval).toContainText('hello.txt')
  expect(project.has('hello.txt')).toBe(false)
  await app.approve()
  await expect(app.chat).toContainText('Written.')
  expect(project.read('hello.txt')).toBe('hello\n')
  await app.quit()
  expect(filesWithKey(dataDir)).toEqual([])
})

test('without a keyring, a key outlives the run only if the person chooses plain text', async ({
  launch,
  model,
  project,
  dataDir,
}) => {
  test.skip(process.platform !== 'linux', 'Other systems always have a keyring')
  model.key = KEY
  const first = await launch({ ...NO_KEYRING, folder: project.root })
  await connect(first.page, { address: model.url, key: KEY })
  await button(first.page, 'Continue').click()
  await expect(first.composer).toBeVisible()
  await first.quit()

  const second = await launch(NO_KEYRING)
  await expect(field(second.page, 'Address')).toHaveValue(model.url)
  await field(second.page, 'API key').fill(KEY)
  await second.page.getByText('Save the key as plain text').click()
  await button(second.page, 'Continue').click()
  await expect(second.composer).toBeVisible()
  await second.quit()
  expect(filesWithKey(dataDir)).toEqual(['providers.json'])

  const third = await launch(NO_KEYRING)
  model.willSay('Still here.')
  await third.send('Hello')
  await expect(third.chat).toContainText('Still here.')
})

const toursTaken = []

/** The tour's folder, which lies outside the test's home. */
async function tourFolder({ page }) {
  const folder = await page
    .getByTitle(/tea-house$/)
    .first()
    .getAttribute('title')
  expect(basename(dirname(folder))).toMatch(/^countersign-tour-/)
  toursTaken.push(dirname(folder))
  return folder
}

test.afterAll(() => {
  for (const folder of toursTaken) rmSync(folder, { recursive: true, force: true })
})

const TOURS = [
  {
    LANG: 'en_US.UTF-8',
    start: 'Take the tour',
    end: 'That is the tour.',
    undo: /^Undo turn/,
    leave: 'Leave the tour',
  },
  {
    LANG: 'zh_CN.UTF-8',
    start: '观看演示',
    end: '演示到此结束',
    undo: /^撤销本轮/,
    leave: '退出演示',
  },
]

for (const { LANG, start, end, undo, leave } of TOURS) {
  test(`the tour in ${LANG}: approve, deny, undo, leave`, async ({ launch }) => {
    const app = await launch({ ...FRESH, env: { LANG } })
    await button(app.page, start).click()
    await expect(app.approval).toContainText('menu.md')
    const folder = await tourFolder(app)
    const read = (name) => readFileSync(join(folder, name), 'utf8')
    await app.approve()
    await expect(app.approval).toContainText('rm old-draft.md')
    await app.deny()
    await expect(app.chat).toContainText(end)
    expect(read('menu.md')).toContain('32')
    expect(read('old-draft.md')).not.toBe('')

    await button(app.page, undo).click()
    await expect.poll(() => read('menu.md')).toContain('23')
    await button(app.page, leave).click()
    await expect(button(app.page, start)).toBeVisible()
  })
}

test('with a provider, the tour starts from the settings and sends it nothing', async ({
  launch,
  model,
}) => {
  const app = await launch()
  await expect(app.composer).toBeVisible()
  await app.menu('settings')
  await button(app.dialog, 'Take the tour').click()
  await expect(app.approval).toContainText('menu.md')
  const folder = await tourFolder(app)
  await app.deny()
  await app.approve()
  await expect(app.chat).toContainText('The draft is gone.')
  expect(readdirSync(folder)).toEqual(['menu.md', 'prices.csv'])
  expect(model.connections).toBe(0)

  await app.menu('new-conversation')
  await expect(app.composer).toHaveCount(0)
  await expect(app.page.getByText('tea-house')).toHaveCount(0)
})
