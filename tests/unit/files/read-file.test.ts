import fc from 'fast-check'
import iconv from 'iconv-lite'
import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { RESULT_CAP } from '../../../src/main/tools/tool.ts'
import { LinePage } from '../../../src/main/files/read/line-page.ts'
import { HASHED_BYTES } from '../../../src/main/files/write/seen-files.ts'
import { can } from '../../support/limits.ts'
import { hex, project, run } from './project.ts'

const PNG = hex('89504e470d0a1a0a 0000000d 49484452 00000001 00000001 0806000000')

test.each([
  ['a\nb\nc\n', {}, '1\ta\n2\tb\n3\tc'],
  ['\ufeffa\r\n\r\nc', {}, '1\ta\n2\t\n3\tc'],
  ['a\rb\r', {}, '1\ta\n2\tb'],
  ['a\nb\nc\n', { limit: 1 }, '1\ta\n... (2 more lines)'],
  ['a\nb\nc', { offset: 2, limit: 1 }, '2\tb\n... (1 more lines)'],
  ['a\nb\n', { offset: 0, limit: 2 }, '1\ta\n2\tb'],
  ['', {}, '(The file is empty.)'],
])('%j with %j', async (text, page, result) => {
  expect(await project({ f: text }).read('f', page)).toBe(result)
})

test('a wrong offset, column or name says what is there', async () => {
  const p = project({ 'my-file.tsx': 'a\nb\n' })
  await expect(p.read('my-file.tsx', { offset: 3 })).rejects.toThrow('past the last line, 2')
  await expect(p.read('my-file.tsx', { column: 9 })).rejects.toThrow('past the end of line 1')
  await expect(p.read('MyFile.ts')).rejects.toThrow('does not exist. Its folder has "my-file.tsx"')
})

test.each(['utf8', 'gbk', 'utf16le'])('a long %s log is paged', async (name) => {
  const lines = Array.from({ length: 100_000 }, (_, n) => `${n + 1} 我是小明，来自三年二班。\r\n`)
  const p = project({ log: iconv.encode(lines.join(''), name, { addBOM: name === 'utf16le' }) })
  const first = await p.read('log')
  expect(first.length).toBeLessThanOrEqual(RESULT_CAP)
  const [, next, more] = /offset=(\d+)\.\)\n\.\.\. \((\d+) more lines\)$/.exec(first)
  expect(Number(next) + Number(more)).toBe(100_001)
  expect(await p.read('log', { offset: 100_000 })).toMatch(
    /^100000\t100000 我是小明，来自三年二班。$/m,
  )
})

test.each([
  ['gbk', HASHED_BYTES * 2],
  ['utf8', HASHED_BYTES - 2],
])('%s text that first appears at byte %i reads right', async (name, at) => {
  const p = project({ log: iconv.encode(`${'a\n'.repeat(at / 2)}我是小明\n`, name) })
  expect(await p.read('log', { offset: at / 2 + 1 })).toContain(`${at / 2 + 1}\t我是小明`)
})

test('a 5 MB line is cut, and its end can be reached', async () => {
  const p = project({ f: `${'x'.repeat(5_000_000)}end\nnext\n` })
  const first = await p.read('f')
  expect(first.length).toBeLessThanOrEqual(RESULT_CAP)
  expect(first).toMatch(/Line 1 has \d+ more characters\. Go on with offset=1, column=\d+/)
  expect(await p.read('f', { column: 5_000_001 })).toBe('1\tend\n2\tnext')
})

test('following the notes from page to page gives the whole text', () => {
  const line = fc.string({ unit: fc.constantFrom('a', '中', '😀'), maxLength: 40, size: 'max' })
  const lineLists = fc.array(line, { minLength: 1 })
  const property = fc.property(lineLists, fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const text = `${lines.join('\r\n')}\r\n`
    const seen = lines.map(() => '')
    for (let next = ['', 1, 1]; next;) {
      const [offset, column] = [Number(next[1]), Number(next[2] ?? 1)]
      const page = new LinePage({ offset, column, limit: Infinity, room: 20 })
      for (let at = 0; at < text.length; at += size) page.push(text.slice(at, at + size), '\n')
      const result = page.finish()
      for (const [, number, part] of result.matchAll(/^(\d+)\t(.*)/gm)) seen[number - 1] += part
      next = /offset=(\d+)(?:, column=(\d+))?/.exec(result)
    }
    expect(seen).toEqual(lines)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('Stop ends the reading of a large file', async () => {
  const call = await project({ f: 'a\n'.repeat(HASHED_BYTES) }).prepare.read('f')
  await expect(run(call, AbortSignal.abort())).rejects.toThrow('aborted')
})

test('an image is fitted and shown to a model that takes images, else called binary', async () => {
  const fitImage = async (image) => ({ ...image, base64: image.base64.slice(0, 4) })
  const { images } = await run(await project({ 'a.jpg': PNG }, { fitImage }).prepare.read('a.jpg'))
  expect(images).toEqual([{ mediaType: 'image/png', base64: 'iVBO' }])
  await expect(project({ a: PNG }).read('a')).rejects.toThrow('a is a binary file (image/png')
})

test.each([
  ['d/a.zip', 'd/a.zip is a binary file'],
  ['a.bin', 'a.bin is a binary file'],
  ['zeros', 'zeros is a binary file'],
  ['d', 'd is a folder'],
  ...(can('specialFiles')
    ? [
        ['pipe', 'pipe is a named pipe'],
        ['/dev/null', '/dev/null is a device'],
      ]
    : []),
])('%s is refused by name', async (path, message) => {
  const p = project({
    'd/a.zip': hex('504b0304 1400 0000 0800 8a3c 91ff'),
    'a.bin': Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0, 0, 0xff, 0]),
    zeros: Buffer.alloc(100),
  })
  if (can('specialFiles')) execFileSync('mkfifo', [p.at('pipe')])
  await expect(p.read(path)).rejects.toThrow(message)
})
