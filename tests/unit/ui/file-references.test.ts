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

test('paths are found in English and Chinese prose', () => {
  const parts = splitAtFileReferences('Node.js runs lib/b.js. 见src/a.ts:12。')
  expect(parts.filter(({ file }) => file).map(({ text }) => text)).toEqual([
    'lib/b.js',
    'src/a.ts:12',
  ])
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
