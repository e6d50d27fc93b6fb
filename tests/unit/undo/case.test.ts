// On Linux a disk that ignores case is stood in for: a name leads to the entry that matches it in any case.
import { closeSync, openSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { UndoService } from '../../../src/main/undo/service.ts'
import { UNDO_LIMITS } from '../../../src/shared/changes.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { bash, treeOf } from './harness.ts'

const isStoodIn = vi.hoisted(() => {
  if (process.platform !== 'linux') return false
  Object.defineProperty(process, 'platform', { value: 'darwin' })
  return true
})
vi.mock('node:fs', async (original) => {
  const fs = await original()
  if (!isStoodIn) return fs
  const paths = await import('node:path')
  function resolved(path) {
    if (typeof path !== 'string' || fs.lstatSync(path, { throwIfNoEntry: false })) return path
    const [folder, name] = [resolved(paths.dirname(path)), paths.basename(path)]
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : []
    return paths.join(
      folder,
      names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name,
    )
  }
  const folding =
    (work) =>
    (path, ...rest) =>
      work(resolved(path), ...rest)
  const names = 'lstatSync existsSync readdirSync openSync mkdirSync rmdirSync unlinkSync chmodSync'
  return {
    ...fs,
    ...Object.fromEntries(names.split(' ').map((name) => [name, folding(fs[name])])),
    realpathSync: Object.assign(folding(fs.realpathSync), {
      native: folding(fs.realpathSync.native),
    }),
    renameSync: (from, to) =>
      fs.renameSync(resolved(from), resolved(to) === resolved(from) ? to : resolved(to)),
  }
})

async function afterCommand(files, script) {
  const root = tempFolder(files)
  const options = { root, dataDir: join(tempFolder(), 'folders', 'hash'), limits: UNDO_LIMITS }
  const changes = async () => ({ paths: [], isComplete: false })
  const service = new UndoService(options, { watch() {}, unwatch() {}, changes })
  onTestFinished(() => service.close())
  await service.start(() => {})
  const id = await service.begin('one', 'call')
  bash(root, script)
  await service.end(id, [])
  return { root, undo: (choice = {}, ids = [id]) => service.undo('one', ids, choice) }
}

test('the person’s file of the same name in another case is never overwritten', async () => {
  const { root, undo } = await afterCommand({ 'Button.tsx': 'old' }, 'rm Button.tsx')
  bash(root, 'printf mine >button.tsx')
  expect((await undo({ overwrite: ['Button.tsx'] })).conflicts).toEqual(['Button.tsx'])
  expect(treeOf(root)).toEqual({ '/button.tsx': expect.stringMatching(/^\d+ mine$/) })
})

test('a file that changed only its case gets it back', async () => {
  const { root, undo } = await afterCommand({ 'Button.tsx': 'old' }, 'mv Button.tsx button.tsx')
  await undo()
  expect(readdirSync(root)).toEqual(['Button.tsx'])
})

test(
  'a folder gets its case back with the person’s new file in it, and redo keeps that',
  needs('caseRename'),
  async () => {
    const { root, undo } = await afterCommand(
      { 'Parts/a': 'a', 'Parts/d/b': 'b' },
      'mv Parts parts',
    )
    bash(root, 'printf mine >parts/d/mine')
    const before = treeOf(root)
    const { changes } = await undo()
    expect(bash(root, 'cat */a */d/b */d/mine')).toBe('abmine')
    expect(readdirSync(root)).toEqual(['Parts'])
    await undo({}, [changes.id])
    expect(treeOf(root)).toEqual(before)
  },
)

test('a folder that is in use loses nothing when its case is to go back', async () => {
  const { root, undo } = await afterCommand({ 'Parts/a': 'a', 'Parts/d/b': 'b' }, 'mv Parts parts')
  bash(root, 'printf mine >parts/d/mine')
  const mine = openSync(join(root, 'parts/d/mine'), 'r')
  await undo().finally(() => closeSync(mine))
  expect(bash(root, 'cat */a */d/b */d/mine')).toBe('abmine')
})
