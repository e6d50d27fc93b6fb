import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { safeWrite } from '../../../src/main/files/write/safe-write.ts'
import { recoverWrites, WriteJournal } from '../../../src/main/files/write/write-journal.ts'
import { tempFolder, writeFiles } from '../../support/temp-folder.ts'

const MODULES = new URL('../../../src/main/files/write/', import.meta.url).href
const contentsOf = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name), 'utf8')]),
  )

/** Writes in another process, which is killed just before the file would change. */
function crashWhileWriting(path, text, dataDir) {
  const script = `
    const { safeWrite } = await import(${JSON.stringify(`${MODULES}safe-write.ts`)})
    const { WriteJournal } = await import(${JSON.stringify(`${MODULES}write-journal.ts`)})
    const [path, text, dataDir] = process.argv.slice(1)
    const journal = new WriteJournal(dataDir)
    const guard = () => process.kill(process.pid, 'SIGKILL')
    await safeWrite(path, Buffer.from(text), { journal, guard })`
  spawnSync(process.execPath, ['--input-type=module', '-e', script, path, text, dataDir])
  expect(fs.readdirSync(join(dataDir, 'writes'))).not.toEqual([])
}

test('after a crash the file is whole, and opening the folder removes the temporary', async () => {
  const [root, dataDir] = [tempFolder({ f: 'old' }), tempFolder()]
  crashWhileWriting(join(root, 'f'), 'new', dataDir)
  await recoverWrites(dataDir)
  expect(contentsOf(root)).toEqual({ f: 'old' })
  expect(contentsOf(join(dataDir, 'writes'))).toEqual({})
})

test.each([
  ['half written is restored', 'NEW text', 'old text'],
  ['fully written is kept', 'NEW TEXT, LONGER', 'NEW TEXT, LONGER'],
  ['that the person has since saved is kept', 'my own text', 'my own text'],
])('after a crash, a hard-linked file %s', async (_, found, left) => {
  const [root, dataDir] = [tempFolder({ f: 'old text' }), tempFolder()]
  fs.linkSync(join(root, 'f'), join(root, 'g'))
  crashWhileWriting(join(root, 'f'), 'NEW TEXT, LONGER', dataDir)
  fs.writeFileSync(join(root, 'f'), found)
  await recoverWrites(dataDir)
  expect(contentsOf(root)).toEqual({ f: left, g: left })
})

test('the record of a finished write does no harm after a crash, whatever became of its folder', async () => {
  const [root, dataDir] = [tempFolder(), tempFolder()]
  await safeWrite(join(root, 'd/x'), Buffer.from('x'), { journal: new WriteJournal(dataDir) })
  fs.rmSync(join(root, 'd'), { recursive: true })
  writeFiles(root, { d: 'now a file' })
  expect(await recoverWrites(dataDir)).toEqual([])
  expect([contentsOf(root), contentsOf(join(dataDir, 'writes'))]).toEqual([{ d: 'now a file' }, {}])
})

test('a torn or damaged record is dropped, and one of a newer version is left alone', async () => {
  const dataDir = tempFolder({ 'writes/torn': '{"v":1,"pa', 'writes/damaged': '\0\0\n' })
  await recoverWrites(dataDir)
  writeFiles(dataDir, { 'writes/newer': '{"v":2}\n' })
  expect(String(await recoverWrites(dataDir))).toContain('newerFormat')
  expect(fs.readdirSync(join(dataDir, 'writes'))).toEqual(['newer'])
})

function smallDisk(skip) {
  const disk = tempFolder()
  const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'tmpfs', disk])
  skip(status !== 0, 'mounting a tmpfs is not allowed here')
  onTestFinished(() => void spawnSync('umount', [disk]))
  return disk
}

test.for(['plain', 'linked', 'new/folder/f'])(
  'a full disk leaves nothing of a write to %s',
  async (name, { skip }) => {
    const [root, dataDir] = [smallDisk(skip), tempFolder()]
    writeFiles(root, { plain: 'old', linked: 'old' })
    fs.linkSync(join(root, 'linked'), join(root, 'twin'))
    const write = safeWrite(join(root, name), Buffer.alloc(100_000, 'x'), {
      journal: new WriteJournal(dataDir),
    })
    await expect(write).rejects.toThrow('ENOSPC')
    expect(contentsOf(root)).toEqual({ plain: 'old', linked: 'old', twin: 'old' })
    expect(contentsOf(join(dataDir, 'writes'))).toEqual({})
  },
)

test('with no room to keep its old bytes, a hard-linked file is not touched', async ({ skip }) => {
  const [root, dataDir] = [tempFolder({ f: 'old' }), smallDisk(skip)]
  fs.linkSync(join(root, 'f'), join(root, 'g'))
  const write = safeWrite(join(root, 'f'), Buffer.alloc(100_000, 'x'), {
    journal: new WriteJournal(dataDir),
  })
  await expect(write).rejects.toThrow('ENOSPC')
  expect(contentsOf(root)).toEqual({ f: 'old', g: 'old' })
})
