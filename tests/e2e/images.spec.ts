import { imageSize } from 'image-size'
import { expect, test } from '../support/app.ts'

async function picture(app, width, height, format = 'toPNG') {
  const base64 = await app.electron.evaluate(
    ({ nativeImage }, [size, encode]) => {
      const pixels = Buffer.alloc(size.width * size.height * 4, 255)
      return nativeImage.createFromBitmap(pixels, size)[encode](80).toString('base64')
    },
    [{ width, height }, format],
  )
  return Buffer.from(base64, 'base64')
}

/** A JPEG as a phone held upright saves it: lying on its side, with EXIF orientation 6. */
const onItsSide = (jpeg) =>
  Buffer.concat([
    jpeg.subarray(0, 2),
    Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex'),
    jpeg.subarray(2),
  ])

async function attach(app, buffer) {
  const file = { name: 'picture.png', mimeType: 'image/png', buffer }
  await app.page.locator('input[type=file]').setInputFiles(file)
  await expect(app.page.locator('.composer-attachments img')).toHaveCount(1)
}

test('images are scaled, turned upright and sent under their real type', async ({ app, model }) => {
  const cases = [
    [await picture(app, 4000, 1000), 'image/png', 2000, 500],
    [await picture(app, 30, 20, 'toJPEG'), 'image/jpeg', 30, 20],
    [onItsSide(await picture(app, 4000, 1000, 'toJPEG')), 'image/jpeg', 500, 2000],
  ]
  for (const [bytes, type, width, height] of cases) {
    model.willSay(`Seen at ${String(width)}.`)
    await attach(app, bytes)
    await app.send('Look')
    await expect(app.chat).toContainText(`Seen at ${String(width)}.`)
    await app.idle()
    const { content } = model.requests.at(-1).body.messages.at(-1)
    const { source } = content.find((block) => block.type === 'image')
    expect(source.media_type).toBe(type)
    expect(imageSize(Buffer.from(source.data, 'base64'))).toMatchObject({ width, height })
  }
})

test('a broken or huge image is refused in the person’s language, and the text is kept', async ({
  launch,
  model,
}) => {
  const app = await launch({ env: { LANG: 'zh_CN.UTF-8' } })
  const whole = await picture(app, 300, 300)
  const huge = Buffer.from(whole)
  huge.writeUInt32BE(30_000, 16)
  huge.writeUInt32BE(30_000, 20)
  for (const [bytes, error] of [
    [whole.subarray(0, 60), '图片已损坏'],
    [huge, '30000 × 30000'],
  ]) {
    await attach(app, bytes)
    await app.send('看看')
    await expect(app.page.getByText(error)).toBeVisible()
    await expect(app.composer).toHaveValue('看看')
    await app.page.locator('.composer-attachments').getByRole('button').click()
  }
  expect(model.requests).toEqual([])
})

test('read_file tells the model in plain words that an image is broken', async ({
  app,
  model,
  project,
}) => {
  project.write('broken.png', (await picture(app, 300, 300)).subarray(0, 60))
  model.willCall('read_file', { path: 'broken.png' }).willSay('I cannot see it.')
  await app.send('Look at broken.png')
  await expect(app.chat).toContainText('I cannot see it.')
  expect(model.lastToolResult()).toContain('The image is damaged')
})
