import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { forgetConversation } from '../../../src/main/undo/forget.ts'
import { databasePathOf, storeDirOf } from '../../../src/main/undo/layout.ts'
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
  expect({ ...folder.tree(), '/d/deep/0': '644 ' }).toEqual(before)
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
