import iconv from 'iconv-lite'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { editFile } from '../../../src/main/tools/edit-file.ts'
import { readFile } from '../../../src/main/tools/read-file.ts'
import { writeFile } from '../../../src/main/tools/write-file.ts'
import { applyHunks, diffTexts } from '../../../src/main/files/text/diff.ts'
import { can, needs } from '../../support/limits.ts'
import { tempFolder } from '../../support/temp-folder.ts'
import { hex, project, run } from './project.ts'

test('a new file gets its folders and exactly its content', async () => {
  const p = project()
  await p.write('诗/牛马.md', 'a\r\nb\n')
  await p.write(p.at('empty'), '')
  expect([p.text('诗/牛马.md'), p.text('empty')]).toEqual(['a\r\nb\n', ''])
  expect(fs.readdirSync(p.at('诗'))).toEqual(['牛马.md'])
})

test('a file that was never read, or has changed since, is not overwritten', async () => {
  const p = project({ f: 'one\n' })
  await expect(p.write('f', 'x')).rejects.toThrow('read it first')
  await p.read('f')
  fs.writeFileSync(p.at('f'), 'two\n')
  await expect(p.write('f', 'x')).rejects.toThrow('changed on disk since you read it')
  await p.edit('f', 'two', 'three')
  await expect(p.write('f', 'x')).rejects.toThrow('read it first')
  expect(p.text('f')).toBe('three\n')
})

test.each([1, 200_000])("the agent's own work on %i lines counts as seen", async (lines) => {
  const p = project()
  await p.write('f', `a${'line\n'.repeat(lines)}`)
  await p.edit('f', 'a', 'b')
  await p.write('f', `c${'line\n'.repeat(lines)}`)
  fs.appendFileSync(p.at('f'), 'mine\n')
  await expect(p.write('f', 'x')).rejects.toThrow('read it first')
  await p.read('f', { limit: 1 })
  await p.write('f', 'x')
  expect(p.text('f')).toBe('x')
})

test.each([
  ['gbk', '我是小明\r\n来自三年二班\r\n'],
  ['utf16le', '\ufeff我是小明\r\n来自三年二班\n'],
  ['utf8', '\ufeff我是小明\n来自三年二班\r\n'],
])('overwriting a %s file keeps its encoding, BOM and line ends', async (name, text) => {
  const p = project({ f: iconv.encode(text, name) })
  await p.read('f')
  await p.write('f', '我是小郭\n来自三年二班\n')
  expect(p.bytes('f')).toEqual(iconv.encode(text.replace('小明', '小郭'), name))
})

test("the person's own text keeps the bytes of untouched lines, and is unseen", async () => {
  const withEnding = (text) =>
    Buffer.concat([Buffer.from('\ufeffa'), hex('ff'), Buffer.from(`\r\nb\nc\rd\r\n${text}`)])
  const p = project({ f: withEnding('e\r\n') })
  await p.read('f')
  const call = await (await p.prepare.edit('f', 'e', 'E')).revise('a\ufffd\nb\nc\nd\nx\ny\n')
  await run(call)
  expect(p.bytes('f')).toEqual(withEnding('x\r\ny\r\n'))
  expect(call.write.after).toBe('a\ufffd\r\nb\nc\rd\r\nx\r\ny\r\n')
  await expect(p.write('f', 'x')).rejects.toThrow('read it first')
})

test('only the accepted hunks are written', async () => {
  const middle = '我是小明，来自三年二班。\r\n'.repeat(10)
  const p = project({ f: iconv.encode(`k\n${middle}k\r\n`, 'gbk') })
  const call = await p.prepare.edit('f', 'k', 'z', true)
  const { before, after } = call.write
  await run(await call.revise(applyHunks(before, await diffTexts('f', before, after), [1])))
  expect(p.bytes('f')).toEqual(iconv.encode(`k\n${middle}z\r\n`, 'gbk'))
})

test('a later write of a changeset builds on an earlier one, and fails without it', async () => {
  const staged = new Map()
  const p = project({}, { staged })
  const first = await p.prepare.write('f', 'a\n')
  staged.set(p.at('f'), first.write)
  const second = await p.prepare.edit('f', 'a', 'b')
  await expect(run(second)).rejects.toThrow('changed on disk')
  await run(first)
  await run(second)
  expect(p.text('f')).toBe('b\n')
})

test.each([
  ['saved', (path) => fs.writeFileSync(path, 'A\n'), 'A\n'],
  ['deleted', (path) => fs.rmSync(path), null],
])('a file that is %s during the prompt is left alone', async (_, change, left) => {
  const p = project({ f: 'a\n' })
  const call = await p.prepare.edit('f', 'a', 'b')
  change(p.at('f'))
  await expect(run(call)).rejects.toThrow('changed on disk')
  expect(fs.readdirSync(p.root).map(p.text)).toEqual(left ? [left] : [])
})

test('of two conversations that create one file, the second fails', async () => {
  const p = project()
  const calls = [await p.prepare.write('f', 'one'), await p.prepare.write('f', 'two')]
  const results = await Promise.allSettled(calls.map((call) => run(call)))
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected'])
  expect(p.text('f')).toBe('one')
})

test('a folder that becomes a link during the prompt is not followed', needs('links'), async () => {
  const [p, outside] = [project({ 'd/a': 'a' }), tempFolder({ a: 'secret' })]
  const calls = [await p.prepare.write('d/new/b', 'x'), await p.prepare.read('d/a')]
  fs.rmSync(p.at('d'), { recursive: true })
  fs.symlinkSync(outside, p.at('d'))
  for (const call of calls) await expect(run(call)).rejects.toThrow('leads somewhere else')
  expect(fs.readdirSync(outside)).toEqual(['a'])
})

test('a call on a path outside shows only where it leads', needs('links'), async () => {
  const [p, outside] = [project(), tempFolder({ a: 'secret' })]
  fs.symlinkSync(outside, p.at('out'))
  const read = await p.prepare.read('out/a')
  expect(read.effects).toEqual([{ kind: 'read', path: join(outside, 'a') }])
  for (const [call, name] of [
    [await p.prepare.write('out/new/b', 'x'), 'new/b'],
    [await p.prepare.edit('out/a', 'wrong', 'x'), 'a'],
  ]) {
    expect(call.effects).toEqual([{ kind: 'write', path: join(outside, name) }])
    expect(call.write).toBeUndefined()
    await expect(run(call)).rejects.toThrow('outside the folder')
  }
})

test.skipIf(process.platform === 'darwin').each([
  ['e\u0301.md', '\u00e9.md', 'e\\u0301.md'],
  ['a\u202fb.md', 'a b.md', 'a\\u202fb.md'],
  ['第3章.md', '第 3 章.md', '第3章.md'],
  ['第3章/a.md', '第 3 章/a.md', '第3章/a.md'],
  ['it’s.md', "it's.md", 'it’s.md'],
])('%j is found as %j, and gets no twin', async (onDisk, asked, named) => {
  const p = project({ [onDisk]: 'a\n' })
  expect(await p.read(asked)).toBe(`(The name on disk is "${named}".)\n1\ta`)
  await p.edit(asked, 'a', 'b')
  await expect(p.write(asked, 'c')).rejects.toThrow(`Use "${named}"`)
  expect([fs.readdirSync(p.root).length, p.text(onDisk)]).toEqual([1, 'b\n'])
})

test('of several near matches none is picked, and a new folder is no twin either', async () => {
  const p = project({ '第3章.md': '', '第 3章.md': '', '第1卷/a': '' })
  await expect(p.read('第 3 章.md')).rejects.toThrow('Did you mean')
  await expect(p.write('第 1 卷/new', 'x')).rejects.toThrow('Use "第1卷/new"')
})

test('mode, hard links and symbolic links survive', needs('links', 'modes'), async () => {
  const p = project({ script: 'a', one: 'a long line', target: 'a' })
  fs.chmodSync(p.at('script'), 0o775)
  fs.linkSync(p.at('one'), p.at('two'))
  fs.symlinkSync('target', p.at('link'))
  fs.symlinkSync('not/yet', p.at('dangling'))
  await p.edit('script', 'a', 'b')
  await p.edit('one', 'a long line', 'b')
  await p.edit('link', 'a', 'b')
  await p.write('dangling', 'b')
  expect(fs.statSync(p.at('script')).mode & 0o777).toBe(0o775)
  expect(['one', 'two', 'target', 'not/yet'].map(p.text)).toEqual(['b', 'b', 'b', 'b'])
  expect(fs.readlinkSync(p.at('link'))).toBe('target')
})

test.runIf(process.getuid?.() === 0)('the owner survives', async () => {
  const p = project({ f: 'a' })
  fs.chownSync(p.at('f'), 1234, 5678)
  await p.edit('f', 'a', 'b')
  expect(fs.statSync(p.at('f'))).toMatchObject({ uid: 1234, gid: 5678 })
})

test.each([
  ['locked', 'is read-only'],
  ['d', 'is a folder'],
  ['new/', 'names a folder'],
  ...(can('specialFiles') ? [['pipe', 'is a named pipe']] : []),
  ['d/binary', 'is a binary file'],
  ['locked/f', 'is a file, not a folder'],
  ['x'.repeat(300), 'the name is too long'],
])('writing %s says that it %s', async (path, message) => {
  const p = project({ locked: 'a', 'd/binary': hex('7f454c46 02010100 00000000') })
  fs.chmodSync(p.at('locked'), 0o444)
  if (can('specialFiles')) execFileSync('mkfifo', [p.at('pipe')])
  await expect(p.prepare.write(path, 'x')).rejects.toThrow(message)
})

test('the three specs stay small', () => {
  const specs = [readFile, writeFile, editFile].map(({ spec }) => spec)
  expect(JSON.stringify(specs).length).toBeLessThan(1300)
})

test.each(['node_modules/a/index.js', '.venv/lib/python3.12/site-packages/a.py'])(
  '%s, which is linked to a shared store, is changed here alone',
  async (path) => {
    const p = project({ [path]: 'old' })
    fs.linkSync(p.at(path), p.at('store'))
    await p.edit(path, 'old', 'new')
    expect([p.text(path), p.text('store')]).toEqual(['new', 'old'])
  },
)
