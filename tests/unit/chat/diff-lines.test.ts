import { structuredPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { layOutHunk, sliceTokens } from '../../../src/renderer/ui/diff-lines.ts'

const hunksOf = (before, after) => structuredPatch('f', 'f', before, after).hunks
const textsOf = (before, after) =>
  layOutHunk(hunksOf(before, after)[0]).lines.map(({ text }) => text)

test('both views show every line once, in order, under its real number', () => {
  const file = fc.string({
    unit: fc.constantFrom('a', 'b', '😀', '😁', '\n', '\n'),
    size: 'medium',
  })
  const property = fc.property(file, file, (before, after) => {
    for (const { lines, pairs } of hunksOf(before, after).map(layOutHunk)) {
      for (const [side, number, source] of [
        [0, 'oldNumber', before],
        [1, 'newNumber', after],
      ]) {
        const shown = lines.filter((line) => line[number])
        expect(pairs.map((pair) => pair[side]).filter((line) => line?.[number])).toEqual(shown)
        for (const line of shown) expect(line.text).toBe(source.split('\n')[line[number] - 1])
      }
      for (const pair of pairs.filter(([line]) => line?.changed)) {
        const [old, next] = pair.map(({ text, changed: [start, end] }) => {
          expect(text.slice(start, end).isWellFormed()).toBe(true)
          return [text.slice(0, start), text.slice(end)]
        })
        expect(old).toEqual(next)
      }
    }
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('A1: carriage returns show only where the line ends are mixed', () => {
  expect(textsOf('a\r\nb\r\n', 'a\r\nc\r\n')).toEqual(['a', 'b', 'c'])
  expect(textsOf('a\r\n', 'a\n')).toEqual(['a\r', 'a'])
})

test('a part of a line keeps its colours', () => {
  const tokens = [
    { content: 'let', color: 'red' },
    { content: ' name', color: 'blue' },
  ]
  expect(sliceTokens(tokens, 0, 2)).toEqual([{ content: 'le', color: 'red' }])
  expect(sliceTokens(tokens, 2)).toEqual([{ content: 't', color: 'red' }, tokens[1]])
})
