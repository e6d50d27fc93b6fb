import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { WorkerClient } from '../../../src/main/files/worker.ts'
import workerPath from '../../../src/main/undo/undo.worker.ts?modulePath'
import { isWindows, needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { COMMIT, Folder, linesOf, treeOf } from './harness.ts'

const onLinux = test.runIf(process.platform === 'linux')

test('the person’s later work and their repository are left alone', async () => {
  const folder = new Folder({ a: 'a\n', b: 'b\n' }, { setUp: 'git init -q' })
  const turn = [await folder.write('a', 'A\n'), await folder.write('b', 'B\n')]
  folder.person(`echo mine >b; echo c >c; git add .; ${COMMIT} mine`)
  const git = treeOf(folder.path('.git'))
  expect((await folder.undo(turn)).conflicts).toEqual(['b'])
  expect(['a', 'b', 'c'].map(folder.read)).toEqual(['a\n', 'mine\n', 'c\n'])
  expect(treeOf(folder.path('.git'))).toEqual(git)
})

test('a nested repository’s file is restored after a restart', async () => {
  const folder = new Folder({ 'sub/a': 'old' }, { setUp: 'git init -q sub' })
  const before = folder.tree()
  const changes = await folder.write('sub/a', 'new')
  await folder.close()
  await folder.undo(changes)
  expect(folder.tree()).toEqual(before)
})

test('an ignored file is restored, by file tool or by command', async () => {
  const files = { '.gitignore': '.env\ndata/\n', '.env': 'A=1', 'data/db': 'rows' }
  const folder = new Folder(files, { setUp: 'git init -q' })
  const before = folder.tree()
  await folder.undo([await folder.write('.env', 'A=2'), await folder.command('rm -r data')])
  expect(folder.tree()).toEqual(before)
})

test('without git an edit is restored and a new file goes, with its new folders', async () => {
  const folder = new Folder({ a: 'a' })
  const before = folder.tree()
  await folder.undo([await folder.write('a', 'A'), await folder.write('new/deep/b', 'b')])
  expect(folder.tree()).toEqual(before)
})

test.each([
  // Windows lets nobody delete the open store.
  ...(isWindows
    ? []
    : [['is deleted while the app runs', (store) => rmSync(store, { recursive: true }), false]]),
  ['is deleted', (store) => rmSync(store, { recursive: true }), true],
  ['is damaged', (store) => writeFileSync(join(store, 'store.sqlite'), 'x'.repeat(9000)), true],
  ['lacks a large file', (store) => rmSync(join(store, 'large'), { recursive: true }), true],
])('when the undo data %s, nothing is deleted', async (_, spoil, isClosed) => {
  const folder = new Folder({ a: 'a'.repeat(300_000) })
  const turn = [await folder.write('a', 'A'), await folder.write('b', 'b')]
  if (isClosed) await folder.close()
  spoil(join(folder.dataDir, 'undo'))
  await expect(folder.undo(turn)).rejects.toThrow('undo:dataMissing')
  expect(['a', 'b'].map(folder.read)).toEqual(['A', 'b'])
  await folder.undo(await folder.command('rm a'))
  expect(folder.read('a')).toBe('A')
})

test('a later edit elsewhere in the file is merged, and redo keeps it too', async () => {
  const folder = new Folder({ a: '1\r\n2\r\n3\r\n' })
  const edit = await folder.write('a', 'one\r\n2\r\n3\r\n')
  folder.person('perl -pi -e s/3/three/ a')
  expect((await folder.plan(edit)).files[0].outcome).toBe('merge')
  const { changes: undo } = await folder.undo(edit)
  expect(folder.read('a')).toBe('1\r\n2\r\nthree\r\n')
  expect((await folder.service.changedFiles([edit.id, undo.id])).files).toEqual([])
  expect((await folder.plan(edit)).files).toEqual([])
  await folder.undo(undo)
  expect(folder.read('a')).toBe('one\r\n2\r\nthree\r\n')
})

test('the net change leaves out what the person did between two calls', async () => {
  const folder = new Folder({ a: '1\n2\n3\n4\n5\n' })
  const first = await folder.command('perl -pi -e s/1/one/ a')
  folder.person('perl -pi -e s/3/three/ a')
  const second = await folder.command('perl -pi -e s/5/five/ a')
  const { hunks } = await folder.service.diff([first.id, second.id], 'a')
  expect(hunks[0].lines).toEqual(['-1', '+one', ' 2', ' three', ' 4', '-5', '+five'])
})

test('a conflict is overwritten only on request, and that can be undone', async () => {
  const folder = new Folder({ a: 'old' })
  const edit = await folder.write('a', 'agent')
  folder.person('printf mine >a')
  expect(await folder.undo(edit)).toMatchObject({ changes: null, conflicts: ['a'] })
  const { changes } = await folder.undo(edit, { overwrite: ['a'] })
  expect(folder.read('a')).toBe('old')
  await folder.undo(changes)
  expect(folder.read('a')).toBe('mine')
})

test('one file comes back with its folder, and a rename goes back whole', async () => {
  const folder = new Folder({ 'd/a': 'a', 'd/b': 'b', c: 'c' }, { setUp: 'chmod 750 d' })
  const { '/d/b': _, ...wanted } = folder.tree()
  const changes = await folder.command('rm -r d; mv c moved')
  await folder.undo(changes, { only: ['d/a', 'moved'] })
  expect(folder.tree()).toEqual(wanted)
})

test('the folder itself comes back, with all that it held', async () => {
  const folder = new Folder({ a: 'a', 'd/b': 'b' })
  const before = folder.tree()
  await folder.undo(await folder.call(() => rmSync(folder.root, { recursive: true })))
  expect(folder.tree()).toEqual(before)
  expect(linesOf(await folder.command('rm d/b'))).toEqual(['deleted d/b'])
})

test('a new folder stays while it holds the person’s file', async () => {
  const folder = new Folder()
  const changes = await folder.write('new/a', 'a')
  folder.person('touch new/mine')
  await folder.undo(changes)
  expect(readdirSync(folder.path('new'))).toEqual(['mine'])
})

test('a new file that the person worked on is not deleted', async () => {
  const folder = new Folder()
  const made = await folder.write('a', 'agent\n')
  folder.person('echo mine >>a')
  expect((await folder.undo(made)).conflicts).toEqual(['a'])
  await folder.undo([made, await folder.command('rm a')])
  expect(folder.read('a')).toBe('agent\nmine\n')
})

test(
  'undo never writes or deletes through a link that took a folder’s place',
  needs('links'),
  async () => {
    const outside = tempFolder({ a: 'new', made: 'made' })
    const before = treeOf(outside)
    const folder = new Folder({ 'd/a': 'old', 'd/gone': 'gone' })
    const changes = await folder.command('cd d; printf new >a; printf made >made; rm gone')
    folder.person(`rm -r d; ln -s ${outside} d`)
    const { conflicts } = await folder.undo(changes, { overwrite: ['d/a', 'd/gone'] })
    expect(conflicts).toEqual(['d/a', 'd/gone'])
    expect(treeOf(outside)).toEqual(before)
  },
)

test(
  'links that a command put in place of files and folders are replaced, not followed',
  needs('links'),
  async () => {
    const outside = tempFolder({ a: 'theirs', b: 'theirs' })
    const folder = new Folder({ 'd/a': 'a', soft: 'soft', hard: 'hard' })
    const [before, theirs] = [folder.tree(), treeOf(outside)]
    const script = `rm -r d; ln -s ${outside} d; ln -sf ${outside}/a soft; ln -f ${outside}/b hard`
    await folder.undo(await folder.command(script))
    expect([folder.tree(), treeOf(outside)]).toEqual([before, theirs])
  },
)

test.each(['rm b', 'rm a b', 'rm b; echo x >>a', 'echo x >t; mv t a', 'echo x >>a'])(
  'hard links are one file again after undoing: %s',
  async (script) => {
    const folder = new Folder({ a: 'one\n', copy: 'one\n' }, { setUp: 'ln a b' })
    await folder.undo(await folder.command(script))
    expect(folder.person('echo two >>a; cat b copy')).toBe('one\ntwo\none\n')
  },
)

test('a name that a hard-linked file gained does not change when the file is restored', async () => {
  const folder = new Folder({ a: 'linked', other: 'other' }, { setUp: 'ln a b' })
  const before = folder.tree()
  const call = await folder.command('cp other a; ln -f a other')
  await folder.undo([call, await folder.service.endTurn('one')])
  expect(folder.tree()).toEqual(before)
})

test('a hard link that swapped places with another file goes back', async () => {
  const folder = new Folder({ a: 'linked', z: 'other' }, { setUp: 'ln a b' })
  const before = folder.tree()
  const call = await folder.command('echo x >b; mv z swap; mv b z; mv swap b')
  const { conflicts } = await folder.undo([call, await folder.service.endTurn('one')])
  expect([conflicts, folder.tree()]).toEqual([[], before])
})

onLinux('names that are not UTF-8 come back byte for byte', async () => {
  const setUp = `mkdir $'\\xd6\\xd0'; echo a >$'\\xd6\\xd0/\\xff'; echo b >$'\\xfe'; ln -s $'\\xfe' l`
  const folder = new Folder({}, { setUp })
  const before = folder.tree()
  await folder.undo(await folder.command(`echo x >$'\\xd6\\xd0/\\xff'; rm l $'\\xfe'`))
  expect(folder.tree()).toEqual(before)
})

test('read-only folders and unreadable files are restored', needs('modes'), async () => {
  const folder = new Folder({ 'd/a': 'a', 'e/b': 'b', c: 'c' }, { setUp: 'chmod 555 d' })
  const before = folder.tree()
  const script = 'chmod u+w d; rm d/a; touch d/n; chmod u-w d; chmod 000 c e'
  await folder.undo(await folder.command(script))
  expect(folder.tree()).toEqual(before)
  folder.person('chmod u+w d')
})

test('an undo that a crash cut short is finished by undoing again', async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`f${n}`, `old ${n}`]))
  const folder = new Folder(files)
  const changes = await folder.command('for f in f*; do echo new >$f; done')
  await folder.close()
  const { root, dataDir, limits } = folder
  const changesSoFar = () => ({ paths: [], isComplete: true })
  const host = { watch() {}, unwatch() {}, report() {}, changes: changesSoFar }
  const doomed = new WorkerClient(workerPath, { workerData: { root, dataDir, limits }, host })
  const undoing = doomed.call('undo', 'one', [changes.id], {}).catch(() => {})
  await vi.waitFor(() => expect(folder.read('f0')).toBe('old 0'), { interval: 1, timeout: 30_000 })
  await Promise.all([doomed.stop(), undoing])
  expect((await folder.undo(changes)).conflicts).toEqual([])
  expect(Object.keys(files).map(folder.read)).toEqual(Object.values(files))
})

test('an undo during another conversation’s command is not that command’s change', async () => {
  const folder = new Folder({ a: 'old' })
  const edit = await folder.write('a', 'new')
  const end = await folder.begin({ conversationId: 'two' })
  expect(linesOf((await folder.undo(edit)).changes)).toEqual(['modified a'])
  expect(await end()).toBeNull()
})
