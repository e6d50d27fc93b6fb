import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseMarkdown } from '../../../src/renderer/ui/markdown-blocks.ts'

const LINES = [
  '',
  '',
  'text',
  '# head',
  '- a',
  '  - b',
  '1. one',
  '2. two',
  '> quote',
  '```',
  '    code',
  '| a | b |',
  '|---|---|',
  '---',
  '===',
  '<div>',
  '[x]',
  '[x]: a.md',
  '**注意：**正文',
]

const drawn = ({ blocks }) =>
  JSON.stringify(
    blocks.filter(({ type }) => type !== 'space'),
    (key, value) => (key === 'raw' ? undefined : value),
  )

test('a reply parsed as it streams equals the same reply parsed at once', () => {
  const lines = fc.array(fc.constantFrom(...LINES), { maxLength: 20, size: 'max' })
  fc.assert(
    fc.property(
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      (parts, end, step) => {
        const text = parts.join(end)
        let parsed = parseMarkdown('')
        for (let at = step; at < text.length + step; at += step)
          parsed = parseMarkdown(text.slice(0, at), parsed)
        expect(drawn(parsed)).toBe(drawn(parseMarkdown(text)))
      },
    ),
    { seed: 1, numRuns: 300 },
  )
})

test('finished blocks are not parsed again', () => {
  const before = parseMarkdown('one\n\ntwo\n\nthree\n\nfo')
  expect(parseMarkdown(`${before.source}ur`, before).blocks[0]).toBe(before.blocks[0])
})

test('bold that ends in Chinese punctuation is bold', () => {
  expect(parseMarkdown('**注意：**正文').blocks[0].tokens[0]).toMatchObject({
    type: 'strong',
    text: '注意：',
  })
})
