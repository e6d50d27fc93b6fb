import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  parseFileReference,
  splitAtFileReferences,
} from '../../../src/renderer/ui/file-references.ts'

test.each([
  ['src/a.ts:12', 'src/a.ts', 12],
  ['./a.ts:12:5', 'a.ts', 12],
  ['a.py#L3-L9', 'a.py', 3],
  ['C:\\work\\a.cs:7', 'C:\\work\\a.cs', 7],
  ['牛马.md', '牛马.md', undefined],
])('%s names a file', (text, path, line) => {
  expect(parseFileReference(text)).toEqual({ path, line })
})

test.each([
  'console.log',
  'process.env',
  'and/or',
  'example.com:443',
  'javascript:a.js',
  'file:///a.ts',
  '//host/a.ts',
  '\\\\host\\share\\a.ts',
])('%s names no file', (text) => {
  expect(parseFileReference(text)).toBeNull()
})

test.each([
  ['See src/a.test.ts:12, then (lib/b.py).', ['src/a.test.ts:12', 'lib/b.py']],
  ['It is in /etc/app.d/main.conf.', ['/etc/app.d/main.conf']],
  ['请看src/牛马.md和docs/说明/a.md文件', ['src/牛马.md', 'docs/说明/a.md']],
  ['Node.js runs lib/b.js. 见src/a.ts:12。', ['lib/b.js', 'src/a.ts:12']],
  ['见 文档/说明.md:3。', ['文档/说明.md:3']],
  ['Node.js and/or 10:30, 1/2.5', []],
])('in the prose %s', (prose, files) => {
  const linked = splitAtFileReferences(prose).filter(({ file }) => file)
  expect(linked.map(({ text }) => text)).toEqual(files)
})

test('cutting prose loses none of it', () => {
  const prose = fc.string({ unit: fc.constantFrom('a', '.ts', '/', ':', '1', ' ', '中') })
  fc.assert(
    fc.property(prose, (whole) => {
      expect(
        splitAtFileReferences(whole)
          .map(({ text }) => text)
          .join(''),
      ).toBe(whole)
    }),
    { seed: 1 },
  )
})
