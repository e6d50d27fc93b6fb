import { structuredPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { layOutHunk, sliceTokens } from '../../../src/renderer/ui/diff-lines.ts'

const hunksOf = (before, after) => structuredPatch('a', 'a', before, after).hunks
const textsOf = (before, after) =>
  layOutHunk(hunksOf(before, after)[0]).lines.map(({ text }) => text)

test('both views show every line of a hunk, in order and under its own number', () => {
  const file = fc.array(fc.constantFrom('', 'a', 'ab', 'a😀', 'a😁', '中'))
  fc.assert(
    fc.property(file, file, (before, after) => {
      for (const hunk of hunksOf(before.join('\n'), after.join('\n'))) {
        const { lines, pairs } = layOutHunk(hunk)
        const sides = [
          [before, 'oldNumber'],
          [after, 'newNumber'],
        ]
        for (const [side, [source, number]] of sides.entries()) {
          const unified = lines.filter((line) => line[number])
          expect(pairs.map((pair) => pair[side]).filter((line) => line?.[number])).toEqual(unified)
          for (const line of unified) {
            expect(line.text).toBe(source[line[number] - 1])
            for (const range of line.changed ?? [])
              expect(line.text.slice(...range).isWellFormed()).toBe(true)
          }
        }
      }
    }),
    { seed: 1, numRuns: 500 },
  )
})

test.each([
  ['let total = price * 2', 'let sum = price * 3', ['total', '2'], ['sum', '3']],
  ['// 返回用户的名字', '// 返回客户的名字', ['用'], ['客']],
])('only the words that differ are marked: %s', (before, after, ...marked) => {
  const { lines } = layOutHunk(hunksOf(`${before}\n`, `${after}\n`)[0])
  expect(lines.map(({ text, changed }) => changed.map((at) => text.slice(...at)))).toEqual(marked)
})

test('a CRLF file shows no line ends', () => {
  expect(textsOf('a\r\nb\r\n', 'a\r\nc\r\n')).toEqual(['a', 'b', 'c'])
})

test('a change of line ends is shown', () => {
  expect(textsOf('a\r\n', 'a\n')).toEqual(['a\r', 'a'])
})

test('a carriage return added to a last line without a line feed is shown', () => {
  expect(textsOf('a', 'a\r')).toContain('a\r')
})

test('a part of a line keeps its colours', () => {
  const tokens = [
    { content: 'let', color: 'red' },
    { content: ' name', color: 'blue' },
  ]
  expect(sliceTokens(tokens, 0, 2)).toEqual([{ content: 'le', color: 'red' }])
  expect(sliceTokens(tokens, 2)).toEqual([{ content: 't', color: 'red' }, tokens[1]])
})
