import { statSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { byLsof } from '../../../src/main/undo/restore/open-files.ts'
import { isLoss } from '../../../src/shared/changes.ts'
import { COMMIT, Folder, linesOf } from './harness.ts'

const SMALL = { limits: { fileBytes: 1000 } }
const BIG = 'row\n'.repeat(1000)
const IGNORING_DIST = {
  setUp: 'git init -q; echo dist >.gitignore; sleep 0.05',
  limits: { buildEntries: 0 },
}

const doubtsIn = ({ files }) =>
  Object.fromEntries(files.flatMap(({ path, doubt }) => (doubt ? [[path, doubt.reason]] : [])))

describe('a file that is too large to copy', () => {
  test.each([
    'gzip -f big',
    'mv big moved',
    'git clean -fdxq',
    "find . -name 'bi*' -delete",
    'echo small >t; mv t big',
    'perl -pi -e s/row/line/ big',
  ])('is back after undoing, and gone after redoing: %s', async (script) => {
    const folder = new Folder({ big: BIG }, { ...SMALL, setUp: 'git init -q' })
    const before = folder.tree()
    const changes = await folder.command(script)
    const after = folder.tree()
    await folder.service.endTurn('one')
    await folder.close()
    expect(changes.uncovered).toEqual([])
    await folder.service.beyondUndo([folder.root])
    const undone = await folder.undo(changes)
    expect(folder.tree()).toEqual(before)
    expect(statSync(folder.path('big')).nlink).toBe(1)
    await folder.undo(undone.changes)
    expect(folder.tree()).toEqual(after)
  })

  test('is named when it is emptied in place, and its copy then stays', async () => {
    const folder = new Folder({ big: BIG }, SMALL)
    const changes = await folder.command('gzip <big >saved; : >big')
    expect(changes.uncovered).toEqual([{ path: 'big', reason: 'too-large' }])
    expect(await folder.undo(changes)).toMatchObject({ changes: null, conflicts: ['saved'] })
  })

  test('leaves the disk with the conversation that deleted it', async () => {
    const folder = new Folder({ big: BIG }, SMALL)
    await folder.command('rm big')
    const held = () => folder.person(`ls ${folder.dataDir}/undo/held`)
    await folder.service.endTurn('one')
    expect(held()).not.toBe('')
    await folder.service.forget('one')
    expect(held()).toBe('')
  })
})

describe('what may be the last copy is not selected', () => {
  test.each([
    [['mv dist/a report'], { report: 'moved-in' }],
    [['mv dist saved'], { 'saved/a': 'moved-in', 'saved/b': 'moved-in' }],
    [['gzip <dist/a >a.gz; rm dist/a; echo new >dist/b'], { 'a.gz': 'last-copy' }],
    [['tar cf all dist', 'rm -r dist'], { all: 'last-copy' }],
    [['cat dist/a >>notes; rm dist/a'], { notes: 'last-copy' }],
    [['rm dist/a; echo built >dist/c; echo new >source; echo more >>notes'], {}],
    [['mv notes moved; echo more >>moved'], {}],
    [['mkdir __pycache__', 'rm -r __pycache__; echo new >source'], {}],
    [['rm -r dist; touch empty'], {}],
  ])('%j', async (scripts, doubts) => {
    const folder = new Folder({ 'dist/a': 'a', 'dist/b': 'b', notes: 'notes' }, IGNORING_DIST)
    const turn = []
    for (const script of scripts) turn.push(await folder.command(script))
    expect(doubtsIn(await folder.plan(...turn))).toEqual(doubts)
    await folder.undo(turn)
    expect(Object.keys(doubts).filter((path) => !folder.has(path))).toEqual([])
  })

  test('unlike a file that was only edited or reset while a build folder was cleaned', async () => {
    const files = { 'dist/a': 'a', edited: '1\n2\n3\n', reset: '1\nmine\n' }
    const folder = new Folder(files, IGNORING_DIST)
    const changes = await folder.command('rm -r dist; perl -pi -e s/2/two/ edited; echo 1 >reset')
    expect((await folder.undo(changes)).conflicts).toEqual([])
    expect(folder.person('cat edited reset')).toBe(files.edited + files.reset)
  })

  test('when the original cannot come back over the person’s new file', async () => {
    const folder = new Folder({ a: 'original' })
    const changes = await folder.command('gzip a')
    folder.person('echo mine >a')
    expect((await folder.undo(changes)).conflicts).toEqual(['a', 'a.gz'])
    await folder.undo(changes, { overwrite: ['a.gz'] })
    expect(folder.has('a.gz')).toBe(false)
  })

  test('when a later turn deleted the original', async () => {
    const folder = new Folder({ 'dist/a': 'a' }, IGNORING_DIST)
    const packed = await folder.command('tar cf dist.tar dist')
    await folder.service.endTurn('one')
    await folder.command('rm -r dist')
    expect(doubtsIn(await folder.plan(packed))).toEqual({ 'dist.tar': 'last-copy' })
  })
})

test('the person’s version comes back even if the agent’s earlier edit cannot be taken out', async () => {
  const folder = new Folder({ a: 'old' })
  const first = await folder.write('a', 'agent')
  folder.person('printf mine >a')
  await folder.undo([first, await folder.write('a', 'agent again')])
  expect(folder.read('a')).toBe('mine')
})

describe('a database and its journal', () => {
  function serve(folder) {
    const server = new DatabaseSync(folder.path('dev.db'))
    onTestFinished(() => server.isOpen && server.close())
    server.exec('PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)')
    return server
  }
  const SEED = 'INSERT INTO t VALUES (2); PRAGMA wal_checkpoint; INSERT INTO t VALUES (3)'
  function rowsIn(folder) {
    using reader = new DatabaseSync(folder.path('dev.db'))
    expect(reader.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok')
    return reader.prepare('SELECT count(*) AS count FROM t').get().count
  }

  test('stay while a program has them open, and the other files go back', async () => {
    const folder = new Folder()
    const server = serve(folder)
    const changes = await folder.call(
      () => (server.exec(SEED), folder.person('echo seed >seed.sql')),
    )
    expect(new Set(Object.values(doubtsIn(await folder.plan(changes))))).toEqual(
      new Set(['in-use']),
    )
    server.exec('INSERT INTO t VALUES (4)')
    expect(linesOf((await folder.undo(changes)).changes)).toEqual(['deleted seed.sql'])
    expect(rowsIn(folder)).toBe(4)
  })

  test('go back together or not at all, whatever is asked for', async () => {
    const folder = new Folder()
    const server = serve(folder)
    const changes = await folder.call(() => server.exec(SEED))
    server.close()
    const one = { only: ['dev.db-wal'], overwrite: ['dev.db-wal'] }
    expect((await folder.undo(changes)).changes).toBeNull()
    expect((await folder.undo(changes, one)).changes).toBeNull()
    await folder.undo(changes, { overwrite: changes.files.map(({ path }) => path) })
    expect(rowsIn(folder)).toBe(1)
  })

  test('an old journal is never laid beside a newer database', async () => {
    const folder = new Folder()
    const server = serve(folder)
    const changes = await folder.call(() => server.exec('INSERT INTO t VALUES (2)'))
    await sleep(20)
    server.close()
    const overwrite = changes.files.map(({ path }) => path)
    expect((await folder.undo(changes, { overwrite })).changes).toBeNull()
    expect(rowsIn(folder)).toBe(2)
  })

  test.runIf(process.platform === 'darwin' || statSync('/usr/bin/lsof', { throwIfNoEntry: false }))(
    'lsof tells which file is open',
    async () => {
      const folder = new Folder({ other: '' })
      serve(folder)
      expect(await byLsof(['dev.db', 'other'].map(folder.path))).toEqual([folder.path('dev.db')])
    },
  )
})

test('after a crash, only what the command was seen to change is selected', async () => {
  const folder = new Folder({ gone: 'a', both: 'b\n', later: 'c' })
  await folder.begin({ callId: 'cut' })
  folder.person('rm gone; echo agent >>both; echo agent >made')
  await sleep(400)
  await folder.close()
  folder.person('echo mine >>both; echo mine >later; echo mine >added')
  const { conflicts } = await folder.undo(await folder.service.recover('one', 'cut'))
  expect(conflicts).toEqual(['added', 'both', 'later'])
  expect(['gone', 'both', 'later'].map(folder.read)).toEqual(['a', 'b\nagent\nmine\n', 'mine\n'])
  expect(['made', 'added'].map(folder.has)).toEqual([false, true])
})

test('nothing is removed while another file could not be written', async () => {
  const folder = new Folder({ 'd/a': 'a' })
  const changes = await folder.command('gzip <d/a >a.gz; rm d/a')
  // The plan passes, and the write then finds its content damaged.
  const store = new DatabaseSync(`${folder.dataDir}/undo/store.sqlite`, { timeout: 5000 })
  store.exec(`UPDATE blobs SET data = x'00' WHERE size = 1`)
  store.close()
  expect((await folder.undo(changes)).problem.key).toBe('undo:dataMissing')
  expect(folder.has('a.gz')).toBe(true)
})

test('a cache, a build and a commit are no loss, but a deleted dependency folder is', async () => {
  const files = { 'node_modules/.cache/a': '', 'node_modules/p/a': '', 'dist/old': '' }
  const folder = new Folder(files, IGNORING_DIST)
  const lossesOf = async (script) =>
    ((await folder.command(script))?.uncovered ?? []).filter(isLoss)
  expect(await lossesOf('cd node_modules/.cache; rm a; touch b; rm b')).toEqual([])
  expect(await lossesOf('rm -r dist; mkdir dist; touch dist/new')).toEqual([])
  expect(await lossesOf(`git add .gitignore; ${COMMIT} first`)).toEqual([])
  expect(await lossesOf('rm -r node_modules/p')).toMatchObject([{ path: 'node_modules' }])
})

test('site-packages is covered outside a Python environment', async () => {
  const files = { 'site-packages/a': 'a', '.venv/pyvenv.cfg': '', '.venv/site-packages/b': '' }
  const changes = await new Folder(files).command('rm site-packages/a .venv/site-packages/b')
  expect(linesOf(changes)).toEqual(['deleted site-packages/a'])
})

test('a read-only file is restored as one, and no temporary file is left', async () => {
  const folder = new Folder({ a: 'old' }, { setUp: 'chmod 444 a' })
  const before = folder.tree()
  await folder.undo(await folder.command('chmod u+w a; echo new >a; chmod u-w a'))
  expect(folder.tree()).toEqual(before)
})
