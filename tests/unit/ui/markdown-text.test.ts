import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lex } from '../../../src/renderer/ui/markdown-lexer.ts'
import { piecesOf } from '../../../src/renderer/ui/markdown-pieces.ts'

const inline = (text) => lex(text)[0].tokens.map(({ type, raw }) => [type, raw])

test.each([
  '3~5 分钟，或 10~20 分钟',
  'See __init__.py and pkg/__main__.py',
  'It costs $5, or $10 a year',
  'Set $HOME/$USER and $A:$B',
  '*a '.repeat(9000),
])('text stays as it was written, case %#', (text) => {
  expect(inline(text)).toEqual([['text', text]])
})

test.each([
  ['见 https://a.cn/x，然后', 'link', 'https://a.cn/x'],
  ['打开http://localhost:3000查看', 'link', 'http://localhost:3000'],
  ['https://a.cn/wiki/中文。', 'link', 'https://a.cn/wiki/中文'],
  ['a ~~gone~~ b', 'del', '~~gone~~'],
  ['面积是$a_1 * b_1$。', 'formula', '$a_1 * b_1$'],
  ['So \\(x^2\\) holds', 'formula', '\\(x^2\\)'],
  ['So:\n\\[\nx\n\\]', 'formula', '\\[\nx\n\\]'],
])('%s holds a %s', (text, type, raw) => {
  expect(inline(text)).toContainEqual([type, raw])
})

test('pieces lose nothing, and never cut a code block', () => {
  const line = fc.constantFrom('', '- item '.repeat(300), 'word '.repeat(600), '```')
  const property = fc.property(fc.array(line, { size: 'medium' }), (lines) => {
    const pieces = piecesOf(lines.join('\n')).map(({ text }) => text)
    expect(pieces.join('')).toBe(lines.join('\n'))
    for (const piece of pieces.slice(0, -1)) expect(piece.split('```').length % 2).toBe(1)
  })
  fc.assert(property, { seed: 1 })
})

test('a long list and a long table come in short pieces of their kind', () => {
  const texts = { list: '- item\n'.repeat(9000), table: `|a|b|\n|-|-|\n${'|1|2|\n'.repeat(9000)}` }
  for (const [type, text] of Object.entries(texts)) {
    for (const piece of piecesOf(text)) {
      expect(piece.text.length).toBeLessThan(13_000)
      expect(lex(piece.text)[0].type).toBe(type)
    }
  }
})
