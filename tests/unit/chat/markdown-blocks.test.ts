import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseMarkdown } from '../../../src/renderer/ui/markdown-blocks.ts'

const PIECES = (
  '\n,\n,\n\n,\r\n,  ,    ,word,中文,**,`,# ,> ,- ,1. ,2,.,```,~~~,---,===,' +
  '| a | b |,|---|---|,<div>,<!--,-->,[a],[a]: /b,[x] '
).split(',')

/** What is drawn: blank space between blocks is not. */
const drawn = ({ blocks }) => blocks.filter(({ type }) => type !== 'space')

test('text that arrives in pieces is parsed as if it had come at once', () => {
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' })
  const property = fc.property(pieces, fc.integer({ min: 1, max: 6 }), (parts, chunk) => {
    const text = parts.join('')
    let parsed
    for (let end = 0; end < text.length; end += chunk) {
      parsed = parseMarkdown(text.slice(0, end), parsed)
    }
    expect(drawn(parseMarkdown(text, parsed))).toEqual(drawn(parseMarkdown(text)))
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('settled blocks keep their identity, so they are not drawn again', () => {
  const before = parseMarkdown('one\n\ntwo\n\nthree\n\nfo')
  expect(parseMarkdown(`${before.source}ur`, before).blocks[0]).toBe(before.blocks[0])
})

test('text that replaces other text is parsed anew', () => {
  const before = parseMarkdown('one\n\ntwo\n\nthree\n\nfour')
  expect(drawn(parseMarkdown('# Other', before))).toMatchObject([{ type: 'heading' }])
})
