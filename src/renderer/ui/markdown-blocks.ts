import type { Token } from 'marked'
import { lex } from './markdown-lexer.ts'

/** More text can still join the last block to the one before it, as `2` becomes the item `2.` */
const OPEN_BLOCKS = 2

export interface ParsedMarkdown {
  source: string
  blocks: Token[]
}

/** The blocks that no further text can change, and how much of `source` they cover. */
function settledPart(blocks: Token[], source: string): { settled: Token[]; length: number } {
  let end = blocks.length
  for (let open = 0; end > 0 && open < OPEN_BLOCKS;) if (blocks[--end]?.type !== 'space') open++
  let count = 0
  let length = 0
  for (const { raw } of blocks.slice(0, end)) {
    if (!source.startsWith(raw, length)) break
    count++
    length += raw.length
  }
  return { settled: blocks.slice(0, count), length }
}

/** Parses Markdown. Where it extends `previous`, only the last blocks are parsed again. */
export function parseMarkdown(text: string, previous?: ParsedMarkdown): ParsedMarkdown {
  const source = text.replaceAll(/\r\n?/g, '\n')
  // A link definition reaches into every other block.
  const hasDefinition = /^[ >]*\[[^\]\n]{1,200}\]:/m.test(source)
  // A formula that is still open may hold blank lines.
  const hasFormula = /^ *(\$\$|\\\[)/m.test(source)
  if (!previous || hasDefinition || hasFormula || !source.startsWith(previous.source)) {
    return { source, blocks: lex(source) }
  }
  const { settled, length } = settledPart(previous.blocks, source)
  return { source, blocks: [...settled, ...lex(source.slice(length))] }
}
