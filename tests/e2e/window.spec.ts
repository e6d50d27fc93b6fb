import { expect, test } from '../support/app.ts'

const menuLabels = (app) =>
  app.electron.evaluate(({ Menu }) => Menu.getApplicationMenu().items.map(({ label }) => label))

async function choose(app, label, option) {
  await app.dialog.getByRole('button', { name: label }).click()
  await app.page.getByRole('option', { name: option }).click()
}

test('the language follows the system until one is chosen', async ({ launch }) => {
  const env = { LANG: 'zh_CN.UTF-8' }
  const first = await launch({ env })
  await expect(first.page.getByRole('textbox', { name: '消息' })).toBeVisible()
  await expect(first.page.locator('html')).toHaveAttribute('lang', 'zh-CN')
  expect(await menuLabels(first)).toContain('文件')

  await first.menu('settings')
  await first.dialog.getByRole('tab', { name: '语言' }).click()
  await choose(first, '语言', 'English')
  await expect(first.page.locator('html')).toHaveAttribute('lang', 'en')
  expect(await menuLabels(first)).toContain('File')
  await first.quit()

  const second = await launch({ env })
  await expect(second.page.getByRole('textbox', { name: 'Message' })).toBeVisible()
})

test("the theme, the zoom, the window's size and the panes are remembered", async ({ launch }) => {
  const look = async (app) => ({
    ...(await app.page.evaluate(() => ({
      isDark: matchMedia('(prefers-color-scheme: dark)').matches,
      zoom: devicePixelRatio.toFixed(1),
    }))),
    size: await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].getSize(),
    ),
    sidebar: Math.round((await app.sidebar.boundingBox()).width / 10),
  })
  // The size fits the smallest screen of a CI machine, 1024 by 768, beside a task bar or a Dock.
  const args = ['--force-device-scale-factor=1']
  const first = await launch({ args })
  await first.resize(1010, 600)
  await expect(first.composer).toBeVisible()
  await first.page.keyboard.press('ControlOrMeta+,')
  await first.dialog.getByRole('tab', { name: 'Appearance' }).click()
  await choose(first, 'Theme', 'Dark')
  await first.dialog.getByRole('button', { name: 'Close' }).click()
  await first.page.keyboard.press('ControlOrMeta+-')
  await expect
    .poll(() => look(first))
    .toMatchObject({ isDark: true, zoom: '0.9', size: [1010, 600] })
  const { sidebar } = await look(first)
  await first.page.getByRole('separator', { name: 'Width of the sidebar' }).press('ArrowRight')
  await expect.poll(async () => (await look(first)).sidebar).toBeGreaterThan(sidebar)
  const arranged = await look(first)
  await first.page.getByRole('button', { name: 'Toggle files' }).click()
  await expect(first.tree).toBeHidden()
  await first.quit()

  const second = await launch({ args })
  await expect(second.composer).toBeVisible()
  await expect.poll(() => look(second)).toEqual(arranged)
  await expect(second.tree).toBeHidden()
})

test('the palette runs commands and opens files, by keyboard alone', async ({
  launch,
  project,
}) => {
  project.write('src/greeting.txt', 'hello from the viewer\n')
  const app = await launch()
  const { keyboard } = app.page
  async function find(text, option) {
    await keyboard.press('ControlOrMeta+Shift+P')
    await expect(app.dialog.getByRole('combobox')).toBeFocused()
    await keyboard.type(text)
    await expect(app.page.getByRole('option', { selected: true })).toContainText(option)
    await keyboard.press('Enter')
  }
  await expect(app.composer).toBeVisible()

  await find('greeting', 'src/greeting.txt')
  await expect(app.page.getByText('hello from the viewer')).toBeVisible()
  await find('short key', 'Keyboard shortcuts')
  await expect(app.dialog).toContainText('Toggle terminal')
  await keyboard.press('Escape')
  await expect(app.dialog).toBeHidden()
})

test('the smallest window keeps the composer, the tree and an approval in view', async ({
  launch,
  model,
  project,
}) => {
  project.write('a.txt', '')
  const app = await launch()
  await app.resize(720, 480)
  await expect(app.sidebar).toBeHidden()
  await expect(app.tree).toContainText('a.txt')
  await expect(app.composer).toBeInViewport({ ratio: 1 })

  await app.menu('toggle-sidebar')
  await expect(app.sidebar).toBeVisible()
  model.willCall('bash', { command: 'touch made' })
  await app.send('Make it')
  await expect(app.approval.getByRole('button', { name: /^Approve/ })).toBeInViewport({ ratio: 1 })
})
