import fc from 'fast-check'
import { expect, test } from 'vitest'
import { applyHunks, diffBytes, diffTexts } from '../../../src/main/files/text/diff.ts'
import { hex } from './project.ts'

const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word(n)}\n`).join('')

test('a change deep in a file has its line numbers and three lines of context', async () => {
  const before = numbered(100, (n) => n + 1)
  const { hunks } = await diffTexts('f', before, before.replace('50\n', 'x\n'))
  const lines = [' 47', ' 48', ' 49', '-50', '+x', ' 51', ' 52', ' 53']
  expect(hunks).toEqual([{ oldStart: 47, oldLines: 7, newStart: 47, newLines: 7, lines }])
})

test('for random texts, all hunks give the new text and none the old', async () => {
  const unit = fc.constantFrom('a', 'b\n', '\n', '\r\n', '\r', '-', '\\', '1\n2\n3\n4\n5\n6\n7\n')
  const text = fc.string({ unit })
  const property = fc.asyncProperty(text, text, text, text, async (head, old, next, tail) => {
    const [before, after] = [head + old + tail, head + next + tail]
    const diff = await diffTexts('f', before, after)
    expect(applyHunks(before, diff, [...diff.hunks.keys()])).toBe(after)
    expect(applyHunks(before, diff, [])).toBe(before)
  })
  await fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('a large diff is worked out in the worker', async () => {
  const before = numbered(50_000, (n) => `line ${n}`)
  const diff = await diffTexts('f', before, `first\n${before}last`)
  expect(diff.hunks).toHaveLength(2)
  expect(applyHunks(before, diff, [1])).toBe(`${before}last`)
})

test('a diff that takes too long is still true', async () => {
  const before = numbered(40_000, (n) => n)
  const after = numbered(40_000, (n) => (n * 7919) % 40_000)
  const diff = await diffTexts('f', before, after)
  expect(applyHunks(before, diff, [...diff.hunks.keys()])).toBe(after)
})

test('bytes are compared as their text, and what cannot be shown says why', async () => {
  const lines = async (before, after) => (await diffBytes('f', before, after)).hunks[0].lines
  expect(await lines(hex('d6d0cec4 0a'), null)).toEqual(['-中文'])
  expect(await lines(null, Buffer.from('a\n'))).toEqual(['+a'])
  expect((await diffBytes('f', null, hex('00010203 00000000'))).opaque).toBe('binary')
  expect((await diffTexts('f', '', 'x'.repeat(9_000_000))).opaque).toBe('too-large')
})
