import { hash, randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { forgetConversation } from '../../../src/main/undo/forget.ts'
import { databasePathOf, storeDirOf } from '../../../src/main/undo/layout.ts'
import { MIGRATIONS } from '../../../src/main/undo/store/database.ts'
import { can } from '../../support/limits.ts'
import { writeFiles } from '../../support/temp-folder.ts'
import { bytesIn, Folder, linesOf } from './harness.ts'

const KB = 1024

test('a 2 GB file costs nothing, and the data goes with the conversation', async () => {
  const folder = new Folder({ small: '' }, { setUp: 'truncate -s 2G big' })
  for (let n = 0; n < 20; n++) await folder.write('small', `line ${n}\n`)
  const uncovered = [{ path: 'big', reason: 'too-large' }]
  expect(await folder.service.beyondUndo([folder.path('big')])).toEqual(uncovered)
  await folder.command('true')
  await folder.service.endTurn('one')
  expect(statSync(folder.path('big')).nlink).toBe(1)
  expect(bytesIn(folder.dataDir)).toBeLessThan(10 * KB * KB)
  await folder.close()
  rmSync(folder.root, { recursive: true })
  await forgetConversation(folder.dataDir, 'one')
  expect(existsSync(storeDirOf(folder.dataDir))).toBe(false)
})

test('the store is private, and holds equal content once, in few files', async () => {
  const large = randomBytes(500 * KB)
  const small = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`s${n}`, `${n}`]))
  const folder = new Folder({ ...small, a: large, b: large, c: large })
  await folder.command('true')
  const store = storeDirOf(folder.dataDir)
  const names = readdirSync(store, { recursive: true })
  expect(names.length).toBeLessThan(10)
  expect(bytesIn(store)).toBeLessThan(900 * KB)
  if (!can('modes')) return
  for (const name of ['', ...names]) expect(statSync(join(store, name)).mode & 0o077).toBe(0)
})

test('a deleted conversation’s content leaves the disk, unless a fork shares it', async () => {
  const folder = new Folder({ a: 'an old secret' })
  const changes = await folder.write('a', 'new')
  const stored = () => readFileSync(databasePathOf(folder.dataDir), 'latin1')
  await folder.service.share('one', 'fork')
  await forgetConversation(folder.dataDir, 'one', folder.service)
  expect((await folder.plan(changes)).files).toHaveLength(1)
  expect(stored()).toContain('an old secret')
  await forgetConversation(folder.dataDir, 'fork', folder.service)
  await expect(folder.plan(changes)).rejects.toThrow('undo:dataMissing')
  expect(stored()).not.toContain('an old secret')
})

test('at the quota the oldest versions go and the latest stays', async () => {
  const folder = new Folder({}, { limits: { quotaBytes: 2000 * KB } })
  const turns = []
  for (let n = 0; n < 12; n++) {
    turns.push(await folder.write('a', randomBytes(300 * KB)))
    await folder.service.endTurn('one')
  }
  expect(bytesIn(folder.dataDir)).toBeLessThan(2000 * KB)
  expect(await folder.plan(turns[1])).toEqual({
    files: [],
    uncovered: [{ path: 'a', reason: 'quota' }],
  })
  expect(linesOf((await folder.undo(turns.at(-1))).changes)).toEqual(['modified a'])
})

test('a file that did not fit is named, and a file tool still keeps it', async () => {
  const files = { a: 'a'.repeat(8 * KB), b: 'b'.repeat(8 * KB) }
  const folder = new Folder(files, { limits: { quotaBytes: 10 * KB } })
  expect((await folder.command(': >a')).uncovered).toEqual([{ path: 'a', reason: 'quota' }])
  expect(folder.service.status.shortfall).toBe('quota')
  await folder.undo(await folder.write('b', 'new'))
  expect(folder.read('b')).toBe(files.b)
})

test('past the limit on files the deepest folders are left out, and named', async () => {
  const deep = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`d/deep/${n}`, '']))
  const folder = new Folder({ a: 'a', 'd/b': 'b', ...deep }, { limits: { entries: 10 } })
  const before = folder.tree()
  const changes = await folder.command('rm a d/b d/deep/0')
  expect(linesOf(changes)).toEqual(['deleted a', 'deleted d/b'])
  expect(changes.uncovered).toEqual([{ path: 'd/deep', reason: 'too-many', isRemoved: true }])
  expect(folder.service.status.shortfall).toBe('too-many')
  await folder.undo(changes)
  expect({ ...folder.tree(), '/d/deep/0': before['/d/deep/1'] }).toEqual(before)
})

test('a file that outgrew the limit is put back, and can be redone', async () => {
  const folder = new Folder({ a: 'small' }, { limits: { fileBytes: KB } })
  const { changes } = await folder.undo(await folder.command('truncate -s 1M a'))
  expect(folder.read('a')).toBe('small')
  await folder.service.endTurn('one')
  await folder.undo(changes)
  expect(statSync(folder.path('a')).size).toBe(KB * KB)
})

test('a newer version’s store is left untouched, and calls say that undo is off', async () => {
  const folder = new Folder({ a: 'a' })
  await folder.command('true')
  await folder.close()
  const path = databasePathOf(folder.dataDir)
  const database = new DatabaseSync(path)
  database.exec('PRAGMA user_version = 99')
  database.close()
  const bytes = readFileSync(path)
  const uncovered = [{ path: '.', reason: 'unavailable' }]
  expect((await folder.command('rm a')).uncovered).toEqual(uncovered)
  expect(await folder.service.beyondUndo([])).toEqual(uncovered)
  expect(folder.service.status.problem.key).toBe('common:newerFormat')
  expect(readFileSync(path).equals(bytes)).toBe(true)
})

test('each version of a large file costs the blocks that changed, and comes back exactly', async () => {
  const folder = new Folder({ log: randomBytes(8 * KB * KB) })
  const sum = () => folder.person('cksum log')
  const [hashes, steps] = [[], []]
  const overwrite = 'printf x | dd of=log bs=1 seek=3000000 conv=notrunc 2>/dev/null'
  for (const script of [
    ...Array(8).fill('echo line >>log'),
    overwrite,
    'truncate -s 5000000 log',
  ]) {
    hashes.push(sum())
    steps.push(await folder.command(script))
  }
  await folder.service.endTurn('one')
  expect(bytesIn(folder.dataDir)).toBeLessThan(10 * KB * KB)
  while (steps.length > 0) {
    await folder.undo(steps.pop())
    expect(sum()).toBe(hashes.pop())
  }
})

test('within one turn the quota holds, and an ignored file’s versions go before source', async () => {
  const files = { source: randomBytes(300 * KB), cache: randomBytes(300 * KB) }
  const setUp = 'git init -q; echo cache >.gitignore'
  const folder = new Folder(files, { setUp, limits: { quotaBytes: 4000 * KB } })
  const before = folder.tree()
  const calls = [await folder.write('source', 'edited')]
  await folder.service.endTurn('one')
  for (let n = 0; n < 25; n++) {
    calls.push(await folder.command('head -c 300000 /dev/urandom >cache'))
    expect(bytesIn(join(storeDirOf(folder.dataDir), 'large'))).toBeLessThan(4000 * KB)
  }
  await folder.undo(calls)
  expect(folder.tree()).toEqual(before)
})

test('a large file that version 1 stored whole is still undone, step by step', async () => {
  const versions = [0, 1, 2].map(() => randomBytes(300 * KB))
  const names = versions.map((bytes) => hash('sha256', bytes, 'base64url'))
  const state = (n) => JSON.stringify({ type: 'file', mode: 0o644, content: names[n] })
  const folder = new Folder({ a: versions[2] })
  const large = Object.fromEntries(names.map((name, n) => [`undo/large/${name}`, versions[n]]))
  writeFiles(folder.dataDir, large)
  const database = new DatabaseSync(databasePathOf(folder.dataDir))
  database.exec(`${MIGRATIONS[0]} PRAGMA user_version = 1;
    INSERT INTO blobs SELECT value, ${300 * KB}, NULL FROM json_each('${JSON.stringify(names)}');
    INSERT INTO entries VALUES ('', 'a', 'old', '${state(2)}');
    INSERT INTO records VALUES (1, 'first', '', '["one"]', NULL, 'closed', '[]'),
      (2, 'second', '', '["one"]', NULL, 'closed', '[]');
    INSERT INTO steps VALUES (1, 1, 'a', '${state(0)}', '${state(1)}', 0),
      (2, 2, 'a', '${state(1)}', '${state(2)}', 0)`)
  database.close()
  for (const id of ['second', 'first']) expect((await folder.undo({ id })).conflicts).toEqual([])
  expect(readFileSync(folder.path('a')).equals(versions[0])).toBe(true)
})
