import { memo, type ReactNode } from 'react'
import type { Token } from './highlight.ts'
import { LazyBlock } from './LazyBlock.tsx'
import { VisibleText } from './VisibleText.tsx'
import './code.css'

const LINE_HEIGHT = 19
const LINES_PER_BLOCK = 100
/** Up to this many lines are wholly in the page. */
export const MAX_EAGER_LINES = 1000

/** One line of code. Tokens that spell anything but `text` are from an earlier version of it. */
export const CodeLine = memo(({ text, tokens }: { text: string; tokens?: Token[] }) => {
  if (tokens?.map(({ content }) => content).join('') !== text) return <VisibleText text={text} />
  return tokens.map(({ content, color }, index) => (
    <span key={index} style={{ color }}>
      <VisibleText text={content} />
    </span>
  ))
})

interface LinesProps<Line> {
  lines: readonly Line[]
  /** Left out, a list is drawn lazily when it is long. */
  isLazy?: boolean
  children: (line: Line, index: number) => ReactNode
}

/** Any number of lines; of a long list only those near the view are drawn. */
export function Lines<Line>({ lines, isLazy, children }: LinesProps<Line>) {
  return Array.from({ length: Math.ceil(lines.length / LINES_PER_BLOCK) }, (_, block) => {
    const start = block * LINES_PER_BLOCK
    const end = Math.min(start + LINES_PER_BLOCK, lines.length)
    return (
      <LazyBlock
        key={block}
        estimate={(end - start) * LINE_HEIGHT}
        isPinned={!(isLazy ?? lines.length > MAX_EAGER_LINES)}
      >
        {() => lines.slice(start, end).map((line, index) => children(line, start + index))}
      </LazyBlock>
    )
  })
}
