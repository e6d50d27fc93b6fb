import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { Folder as FolderService } from '../../../src/main/folder/folder.ts'
import { Undo } from '../../../src/main/undo/undo.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { Folder } from './harness.ts'

test('the first copy of a small folder is waited for', async () => {
  const { service } = new Folder({ a: '' })
  expect(await service.isCopyingMany()).toBe(false)
  expect(service.status).toMatchObject({ isCopying: false, files: 1 })
})

test('the first copy gives way to a search, and goes on after it', async () => {
  const files = Object.fromEntries(Array.from({ length: 2500 }, (_, n) => [`f${n}`, `${n}`]))
  const dataDir = tempFolder()
  const folder = new FolderService(tempFolder(files), dataDir, dataDir)
  const undo = new Undo(folder)
  onTestFinished(() => undo.dispose().then(() => folder.dispose()))
  await folder.index.giveWayTo(async () => {
    undo.warmUp()
    await sleep(1500)
    expect(undo.status.isCopying).toBe(true)
  })
  await undo.exposed()
  expect(undo.status).toMatchObject({ isCopying: false, files: 2500 })
})
