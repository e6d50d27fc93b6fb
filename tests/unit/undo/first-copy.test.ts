import { expect, test } from 'vitest'
import { Folder } from './harness.ts'

test('the first copy of a small folder is waited for', async () => {
  const { service } = new Folder({ a: '' })
  expect(await service.isCopyingMany()).toBe(false)
  expect(service.status).toMatchObject({ isCopying: false, files: 1 })
})
