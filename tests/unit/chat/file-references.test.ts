import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  parseFileReference,
  splitAtFileReferences,
} from '../../../src/renderer/ui/file-references.ts'

test.each([
  ['a.ts', 'a.ts', undefined],
  ['./src/a.ts:12:5', 'src/a.ts', 12],
  ['a.py:12-20', 'a.py', 12],
  ['a.ts#L7', 'a.ts', 7],
  ['C:\\src\\a.ts:3', 'C:\\src\\a.ts', 3],
  ['文档/牛马.md', '文档/牛马.md', undefined],
])('%s is a file', (text, path, line) => expect(parseFileReference(text)).toEqual({ path, line }))

test.each(['process.env', 'user.name', '1.2.3', '*.ts', 'https://a.test/b.js', 'cat a.ts'])(
  '%s is no file',
  (text) => expect(parseFileReference(text)).toBeNull(),
)

test.each([
  ['See src/a.test.ts:12, then (lib/b.py).', ['src/a.test.ts:12', 'lib/b.py']],
  ['It is in /etc/app.d/main.conf.', ['/etc/app.d/main.conf']],
  ['请看src/牛马.md和docs/说明/a.md文件', ['src/牛马.md', 'docs/说明/a.md']],
  ['文档/a.md', []],
  ['Node.js and/or 10:30, 1/2.5', []],
])('in the prose %s', (prose, files) => {
  const linked = splitAtFileReferences(prose).filter(({ file }) => file)
  expect(linked.map(({ text }) => text)).toEqual(files)
})

test('cutting prose loses and adds nothing', () => {
  const unit = fc.constantFrom('a', '.ts', '/', ':', '1', ' ', '.', '中', '😀', '\n')
  const property = fc.property(fc.string({ unit, size: 'medium' }), (prose) => {
    const parts = splitAtFileReferences(prose)
    expect(parts.map(({ text }) => text).join('')).toBe(prose)
  })
  fc.assert(property, { seed: 1 })
})
