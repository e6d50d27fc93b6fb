import { expect, test } from '../support/app.ts'

test('F1: the Enter of an input method sends nothing, and the next one sends', async ({
  app,
  model,
}) => {
  model.willSay('Hello.')
  await app.composer.fill('nihao')
  await app.composer.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await app.composer.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 })
  await expect(app.composer).toHaveValue('nihao')

  await app.composer.press('Enter')
  await expect(app.chat).toContainText('Hello.')
  expect(model.requests).toHaveLength(1)
})

test('F2: the view stays still once scrolled up, and follows again at the bottom', async ({
  app,
  model,
}) => {
  const text = Array.from({ length: 2000 }, (_, n) => `Paragraph ${n}.`).join('\n\n')
  model.will({ text, chunk: 20, paceMs: 30 })
  const paragraphs = app.chat.getByText(/^Paragraph \d+\.$/)
  const streamOn = async () => {
    const next = paragraphs.nth((await paragraphs.count()) + 30)
    await next.waitFor()
    return next
  }
  await app.send('Write a lot')
  await expect(paragraphs.nth(80)).toBeInViewport()

  const { x, y, width } = await app.composer.boundingBox()
  await app.page.mouse.move(x + width / 2, y - 200)
  await app.page.mouse.wheel(0, -500)
  await streamOn()
  const before = await paragraphs.first().boundingBox()
  await expect(await streamOn()).not.toBeInViewport()
  expect(await paragraphs.first().boundingBox()).toEqual(before)

  await app.page.mouse.wheel(0, 100_000)
  await streamOn()
  await streamOn()
  await expect(paragraphs.last()).toBeInViewport()
})

test('F4: a reply loads nothing, and its link opens in the browser', async ({ app, model }) => {
  const { url } = model
  model.willSay(`![a chart](${url}/a.png) <img src="${url}/b.png"> [the docs](${url}/docs)`)
  await app.electron.evaluate(({ shell }) => {
    shell.openExternal = async (address) => void (globalThis.opened = address)
  })
  await app.send('Show me')
  const address = app.page.url()
  await app.chat.getByRole('link', { name: 'the docs' }).click()

  await expect.poll(() => app.electron.evaluate(() => globalThis.opened)).toBe(`${url}/docs`)
  await expect(app.chat.locator('img')).toHaveCount(0)
  expect(app.page.url()).toBe(address)
  expect(model.requests).toHaveLength(1)
})

test('F5: a draft is still there after a restart', async ({ launch, model }) => {
  model.willSay('Hello.')
  const app = await launch()
  await app.send('Hi')
  await expect(app.chat).toContainText('Hello.')
  await app.composer.fill('半句话')
  await app.quit()

  await expect((await launch()).composer).toHaveValue('半句话')
})
