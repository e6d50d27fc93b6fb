import fc from 'fast-check'
import { expect, test } from 'vitest'
import { merge } from '../../../src/main/undo/restore/merge.ts'

const merged = (texts, encoding = 'latin1') =>
  merge(...texts.map((text) => Buffer.from(text, encoding)))?.toString(encoding)

test('edits that lie apart are both kept, whatever the bytes and line endings', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\r', '\xd6', '\xd0', ' ') })
  const place = fc.nat(3)
  fc.assert(
    fc.property(text, text, place, place, (one, other, first, offset) => {
      const second = first + 2 + offset
      const version = (edits) =>
        Array.from({ length: 9 }, (_, n) => edits[n] ?? `line ${n}`).join('\n')
      const versions = [{}, { [first]: one }, { [second]: other }].map(version)
      expect(merged(versions)).toBe(version({ [first]: one, [second]: other }))
    }),
    { seed: 1 },
  )
})

test('UTF-16 merges like any text', () => {
  const versions = ['\ufeff一\n二\n三\n', '\ufeff壹\n二\n三\n', '\ufeff一\n二\n叁\n']
  expect(merged(versions, 'utf16le')).toBe('\ufeff壹\n二\n叁\n')
})

test.each([
  ['the same line', ['a\n', 'b\n', 'c\n']],
  ['neighbouring lines', ['a\nb\n', 'A\nb\n', 'a\nB\n']],
  ['insertions at one place', ['a\n', 'a\nb\n', 'a\nc\n']],
  ['binary data', ['\0\n1\n2\n3', '\0\nx\n2\n3', '\0\n1\n2\ny']],
])('%s conflict', (_, versions) => expect(merged(versions)).toBeUndefined())
