import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { isLoss } from '../../../src/shared/changes.ts'
import { needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { COMMIT, FLIP_THROUGH_MMAP, Folder, linesOf } from './harness.ts'

test('a command’s summary names every kind of change', needs('links', 'modes'), async () => {
  const folder = new Folder({ a: 'a', b: 'b', c: 'c', 'd/e': 'e', run: '' })
  const changes = await folder.command(
    'echo x >a; rm b; mv c moved; rm -r d; chmod +x run; mkdir empty; ln -s a link',
  )
  expect(changes.files).toEqual([
    { path: 'a', kind: 'modified', type: 'file' },
    { path: 'b', kind: 'deleted', type: 'file' },
    { path: 'd/e', kind: 'deleted', type: 'file' },
    { path: 'empty', kind: 'created', type: 'folder' },
    { path: 'link', kind: 'created', type: 'link' },
    { path: 'moved', kind: 'renamed', type: 'file', renamedFrom: 'c' },
    { path: 'run', kind: 'mode', type: 'file' },
  ])
  const diff = await folder.service.diff([changes.id], 'run')
  expect(diff.modes).toEqual([0o644, 0o755])
})

test('a command that leaves everything as it was has no summary', async () => {
  const folder = new Folder({ a: 'a' })
  expect(await folder.command('touch a; echo >t; rm t; cp a t; mv t a')).toBeNull()
})

test('what the person changes between calls is never a call’s', async () => {
  const folder = new Folder({ a: 'a', b: 'b' })
  const first = await folder.command('echo 1 >a')
  folder.person('echo mine >b; mkdir d; echo mine >d/c')
  const second = await folder.write('b', 'agent')
  folder.person('echo again >d/c')
  expect(await folder.command('true')).toBeNull()
  expect(await folder.service.endTurn('one')).toBeNull()
  await folder.undo([first, second])
  expect([folder.read('a'), folder.read('b'), folder.read('d/c')]).toEqual([
    'a',
    'mine\n',
    'again\n',
  ])
})

test('writes of one length within one tick of the clock are told apart', async () => {
  const folder = new Folder({ a: '000' })
  for (let n = 100; n < 200; n++) {
    const changes = await folder.call(() => writeFileSync(folder.path('a'), String(n)))
    expect(changes?.total).toBe(1)
  }
})

test('the sweep finds a write through a hard link from outside', async () => {
  const outside = join(tempFolder(), 'link')
  const folder = new Folder({ a: 'old' }, { setUp: `ln a ${outside}` })
  expect(await folder.command(`echo new >${outside}`)).toBeNull()
  const swept = await folder.service.endTurn('one')
  expect(linesOf(swept)).toEqual(['modified a'])
  await folder.undo(swept)
  expect(folder.person(`cat a ${outside}`)).toBe('oldold')
})

test('a write through mmap is undone with its turn', async () => {
  const folder = new Folder({ a: 'bat' })
  const call = await folder.command(`${FLIP_THROUGH_MMAP} a`)
  expect(folder.read('a')).toBe('cat')
  await folder.undo([call, await folder.service.endTurn('one')].filter(Boolean))
  expect(folder.read('a')).toBe('bat')
})

test('an unseen write stays the turn’s when a file tool meets it first', async () => {
  const outside = join(tempFolder(), 'link')
  const folder = new Folder({ a: 'old' }, { setUp: `ln a ${outside}` })
  await folder.command(`echo new >${outside}`)
  const edit = await folder.write('a', 'newer')
  await folder.undo([edit, await folder.service.endTurn('one')])
  expect(folder.read('a')).toBe('old')
})

test('a file tool’s write during another conversation’s command is the tool’s alone', async () => {
  const folder = new Folder({ a: '1\n2\n3\n4\n5\n' })
  const end = await folder.begin()
  folder.person('perl -pi -e s/1/one/ a')
  await folder.write('a', 'one\n2\nthree\n4\n5\n', { conversationId: 'two' })
  await folder.write('new/b', 'b', { conversationId: 'two' })
  folder.person('perl -pi -e s/5/five/ a')
  const changes = await end()
  expect(linesOf(changes)).toEqual(['modified a'])
  await folder.undo(changes)
  expect(folder.read('a')).toBe('1\n2\nthree\n4\n5\n')
})

test('changes made while two commands ran are marked as such', async () => {
  const folder = new Folder()
  const end = await folder.begin()
  folder.person('touch alone')
  await folder.command('touch either', { conversationId: 'two' })
  const { files } = await folder.plan(await end())
  expect(files.map(({ path, during }) => [path, during])).toEqual([
    ['alone', 'command'],
    ['either', 'several-commands'],
  ])
})

test('a call that a crash left open is recovered, and only once the app is back', async () => {
  const folder = new Folder({ a: 'old' })
  await folder.begin({ callId: 'cut' })
  await folder.close()
  folder.person('echo new >a')
  const changes = await folder.service.recover('one', 'cut')
  folder.person('touch later')
  await folder.command('true')
  expect(await folder.service.recover('one', 'cut')).toEqual(changes)
  expect(await folder.service.recover('one', 'never')).toBeNull()
  await folder.undo(changes, { overwrite: ['a'] })
  expect([folder.read('a'), folder.has('later')]).toEqual(['old', true])
})

test('a stop while the first copy is being made keeps the command from running', async () => {
  const folder = new Folder({ a: 'a' })
  const stop = new AbortController()
  const call = folder.command('rm a', { signal: stop.signal })
  stop.abort()
  await expect(call).rejects.toThrow('aborted')
  expect(linesOf(await folder.command('rm a'))).toEqual(['deleted a'])
})

test('dependency folders and .git are named when a command touches them', async () => {
  const setUp = `git init -q; git add a; ${COMMIT} a`
  const folder = new Folder({ a: 'a', 'node_modules/p/lib/i.js': '' }, { setUp })
  expect(await folder.command('git status')).toBeNull()
  const changes = await folder.command('echo x >node_modules/p/lib/i.js; git branch b')
  expect(changes.total).toBe(0)
  expect(changes.uncovered).toEqual([
    { path: 'node_modules', reason: 'dependency-folder' },
    { path: '.git', reason: 'git' },
  ])
  expect(await folder.service.beyondUndo([folder.root, '/elsewhere'])).toEqual([
    { path: '/elsewhere', reason: 'outside' },
    { path: '.git', reason: 'git' },
    { path: 'node_modules', reason: 'dependency-folder' },
  ])
})

test('a file tool is covered even in a dependency folder', async () => {
  const folder = new Folder({ 'node_modules/p/i.js': 'old' })
  const path = 'node_modules/p/i.js'
  await folder.command('true')
  const changes = await folder.write(path, 'new')
  expect(await folder.service.beyondUndo([folder.path(path)], true)).toEqual([])
  expect(await folder.service.endTurn('one')).toBeNull()
  await folder.undo(changes)
  expect(folder.read(path)).toBe('old')
})

test('a small build folder comes back after any program has deleted it', async () => {
  const files = { 'out/results.csv': '1,2', 'build/deep/a': 'a', 'vendor/b': 'b' }
  const folder = new Folder(files, {
    setUp: 'git init -q; printf "out\\nbuild\\nvendor" >.gitignore',
  })
  expect(await folder.service.exposed()).toEqual([])
  const changes = await folder.command('rm -r out vendor; echo new >build/deep/a')
  expect(changes.uncovered).toEqual([])
  await folder.undo(changes)
  for (const [name, content] of Object.entries(files)) expect(folder.read(name)).toBe(content)
})

test('a command’s build output is marked, and does not crowd out the work', async () => {
  const folder = new Folder({ 'build/kept': 'a' }, { setUp: 'git init -q; echo dist >.gitignore' })
  const changes = await folder.command('mkdir dist; touch dist/{1..60} work; echo b >build/kept')
  const ownOf = ({ files }) => files.filter(({ isBuilt }) => !isBuilt).map(({ path }) => path)
  expect(changes.total).toBe(62)
  expect(changes.files.slice(0, 2).map(({ path }) => path)).toEqual(['build/kept', 'work'])
  expect(ownOf(changes)).toEqual(['build/kept', 'work'])
  expect(ownOf(await folder.service.changedFiles([changes.id]))).toEqual(['build/kept', 'work'])
  expect(ownOf(await folder.write('dist/1', 'edited'))).toEqual(['dist/1'])
})

test.each([{ buildEntries: 2 }, { buildBytes: 5 }])(
  'build output past %j is named as exposed, and building in it is no loss',
  needs('deepWatch'),
  async (limits) => {
    const files = { 'out/a': 'aa', 'out/b/c': 'cccc', 'dist/a': 'a', '.cache/a/b/c': 'cached' }
    const setUp = 'git init -q; printf "out\\ndist\\n.cache" >.gitignore'
    const folder = new Folder(files, { setUp, limits })
    const exposed = async () => (await folder.service.exposed()).map(({ path }) => path)
    expect(await exposed()).toEqual(['out'])
    const built = await folder.command('touch out/d; mkdir dist/x; seq 9 | tee dist/x/{a,b,c}')
    expect(built.uncovered.filter(isLoss)).toEqual([])
    expect(await exposed()).toEqual(['out', 'dist/x'])
    await folder.command('rm -r out dist')
    expect(await exposed()).toEqual([])
  },
)

const ALL_BUILDS_LARGE = { buildEntries: 0 }

test('a large build, dist or vendor is left out only where git ignores all of them', async () => {
  const files = { 'build/a': 'a', 'vendor/b': 'b', 'out/c': 'c', 'dist/d': 'd' }
  const setUp = 'git init -q; printf "dist/\\nvendor/\\n" >.gitignore; git add -f build vendor'
  const folder = new Folder(files, { setUp, limits: ALL_BUILDS_LARGE })
  const changes = await folder.command('rm -r build vendor out dist')
  expect(linesOf(changes)).toEqual(['deleted build/a', 'deleted out/c', 'deleted vendor/b'])
  expect(changes.uncovered).toEqual([
    { path: 'dist', reason: 'dependency-folder', isRemoved: true },
  ])
})

test(
  'among many such folders, each is judged by itself and by its own repository',
  needs('anyName'),
  async () => {
    const [tracked, ignored] = [
      ['[id]', ':top', '包 一', 'a*'],
      ['[x]', ':(glob)b', '包 二', 'ab'],
    ]
    const names = [...tracked, ...ignored, 'inner']
    const files = Object.fromEntries(names.map((name) => [`${name}/dist/f`, name]))
    const add = tracked.map((name) => `'./${name}/dist/f'`).join(' ')
    const setUp = `git init -q; git init -q inner; echo dist >.gitignore; git --literal-pathspecs add -f ${add}`
    const changes = await new Folder(files, { setUp, limits: ALL_BUILDS_LARGE }).command(
      'rm -r ./*/dist',
    )
    const deleted = [...tracked, 'inner'].map((name) => `deleted ${name}/dist/f`)
    expect(linesOf(changes).sort()).toEqual(deleted.sort())
    expect(changes.uncovered.map(({ path }) => path).sort()).toEqual(
      ignored.map((name) => `${name}/dist`).sort(),
    )
  },
)

test('a folder that git refuses to judge does not decide for the others', async () => {
  const files = { 'a/dist/f': '', 'sub/dist/f': '', 'z/dist/f': '' }
  const gitlink = `git update-index --add --cacheinfo 160000,${'1'.repeat(40)},sub`
  const folder = new Folder(files, {
    setUp: `git init -q; echo dist >.gitignore; ${gitlink}`,
    limits: ALL_BUILDS_LARGE,
  })
  const changes = await folder.command('rm -r */dist')
  expect(linesOf(changes)).toEqual(['deleted sub/dist/f'])
  expect(changes.uncovered.map(({ path }) => path).sort()).toEqual(['a/dist', 'z/dist'])
})

test('a first copy that reads ahead misses no file', needs('specialFiles'), async () => {
  const files = Object.fromEntries(
    Array.from({ length: 3000 }, (_, n) => [`d${n % 150}/e/${n}`, `${n}`]),
  )
  const folder = new Folder(files, { setUp: 'mkfifo d149/e/pipe' })
  const changes = await folder.command('rm d*/e/[0-9]*')
  expect(changes.total).toBe(3000)
  await folder.undo(changes)
  for (const [name, content] of Object.entries(files)) expect(folder.read(name)).toBe(content)
})

test('the app’s data inside the folder is neither copied nor named', async () => {
  const folder = new Folder({ a: 'a' }, { dataInside: true })
  const changes = await folder.call(() => {
    mkdirSync(folder.path('app/conversations'))
    folder.person('echo log >app/conversations/log; rm a')
  })
  expect([linesOf(changes), changes.uncovered]).toEqual([['deleted a'], []])
  expect(await folder.service.endTurn('one')).toBeNull()
})

test('what the person changed while a command waited its turn is not the command’s', async () => {
  const folder = new Folder({ a: 'a' })
  await folder.command('true')
  folder.person('mkdir many; cd many; for n in $(seq 2000); do echo $n >$n; done')
  const scan = folder.service.exposed()
  const changes = folder.command('echo b >b')
  await sleep(5)
  folder.person('echo mine >a')
  await scan
  expect(linesOf(await changes)).toEqual(['created b'])
})
