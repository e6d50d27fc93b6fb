import { Columns2, Rows2 } from 'lucide-react'
import { Fragment, type ReactNode, useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { FileDiff, Hunk } from '../../shared/diff.ts'
import { IconButton } from './Button.tsx'
import { CodeLine, Lines, MAX_EAGER_LINES } from './CodeLines.tsx'
import { type DiffLine, layOutHunk, sliceTokens } from './diff-lines.ts'
import { type Token, useHighlight } from './highlight.ts'
import { LazyBlock } from './LazyBlock.tsx'
import './diff.css'

const SIGNS = { kept: '', added: '+', removed: '-', 'no-newline': '' }
const ROW_HEIGHT = 19

const useLayout = create(persist(() => ({ isSplit: false }), { name: 'diff-layout', version: 1 }))

function LineText({ line, tokens }: { line: DiffLine; tokens?: Token[] }) {
  const { t } = useTranslation('chat')
  const { kind, text, changed } = line
  if (kind === 'no-newline') return t('diff.noNewline')
  if (!changed?.length) return <CodeLine text={text} tokens={tokens} />
  const part = (start: number, end?: number) => (
    <CodeLine text={text.slice(start, end)} tokens={tokens && sliceTokens(tokens, start, end)} />
  )
  return (
    <>
      {changed.map(([start, end], at) => (
        <Fragment key={start}>
          {part(changed[at - 1]?.[1] ?? 0, start)}
          <mark>
            <CodeLine text={text.slice(start, end)} />
          </mark>
        </Fragment>
      ))}
      {part(changed.at(-1)![1])}
    </>
  )
}

/** What a caller adds to each line of code. */
export interface LineExtras {
  control(line: DiffLine): ReactNode
  below(line: DiffLine): ReactNode
}

interface SideProps {
  extras?: LineExtras
  line?: DiffLine
  numbers: (number | undefined)[]
  tokens?: Token[][]
}

/** The numbers are drawn by CSS, so that copying lines takes the code alone. */
function Side({ line, numbers, tokens, extras }: SideProps) {
  if (!line) return <div className="diff-line diff-absent" />
  return (
    <div className={`diff-line diff-${line.kind}`}>
      {numbers.map((number, column) => (
        <span key={column} className="diff-number" data-number={number} aria-hidden />
      ))}
      {line.kind !== 'no-newline' && extras?.control(line)}
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <span className="diff-text">
        <LineText line={line} tokens={tokens?.[line.index]} />
      </span>
    </div>
  )
}

interface HunkLinesProps {
  hunk: Hunk
  path: string
  isLazy?: boolean
  extras?: LineExtras
}

export function HunkLines({ hunk, path, isLazy, extras }: HunkLinesProps) {
  const { isSplit } = useLayout()
  const { lines, pairs } = useMemo(() => layOutHunk(hunk), [hunk])
  const source = useMemo(() => lines.map(({ text }) => text).join('\n'), [lines])
  const tokens = useHighlight(source, path)
  const shared = { tokens, extras }
  return isSplit ? (
    <Lines lines={pairs} isLazy={isLazy}>
      {([before, after], index) => (
        <Fragment key={index}>
          <div className="diff-pair">
            <Side line={before} numbers={[before?.oldNumber]} {...shared} />
            <Side line={after} numbers={[after?.newNumber]} {...shared} />
          </div>
          {before && before !== after && extras?.below(before)}
          {after && extras?.below(after)}
        </Fragment>
      )}
    </Lines>
  ) : (
    <Lines lines={lines} isLazy={isLazy}>
      {(line, index) => (
        <Fragment key={index}>
          <Side line={line} numbers={[line.oldNumber, line.newNumber]} {...shared} />
          {extras?.below(line)}
        </Fragment>
      )}
    </Lines>
  )
}

/** Switches every diff between one column and two. */
export function LayoutButton() {
  const { t } = useTranslation('chat')
  const { isSplit } = useLayout()
  return (
    <IconButton
      icon={isSplit ? Rows2 : Columns2}
      label={t(isSplit ? 'diff.unified' : 'diff.split')}
      onPress={() => useLayout.setState({ isSplit: !isSplit })}
    />
  )
}

function Totals({ lines }: { lines: string[] }) {
  const count = (sign: string) => lines.filter((line) => line[0] === sign).length
  return (
    <span className="diff-totals">
      <span className="diff-total-added">+{count('+')}</span>
      <span className="diff-total-removed">−{count('-')}</span>
      <LayoutButton />
    </span>
  )
}

interface DiffViewProps {
  diff: FileDiff
  renderHunkControl?: (index: number) => ReactNode
}

/** The whole of a diff. It grows to its full height and wraps long lines; the caller scrolls it. */
export function DiffView({ diff, renderHunkControl }: DiffViewProps) {
  const { t } = useTranslation('chat')
  const lines = useMemo(() => diff.hunks.flatMap((hunk) => hunk.lines), [diff])
  const last = diff.hunks.at(-1)
  if (!last) return <p className="diff diff-note">{t(`diff.${diff.opaque ?? 'same'}`)}</p>

  const isLazy = lines.length > MAX_EAGER_LINES
  const digits = String(
    Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines),
  ).length
  return (
    <div className="diff" style={{ ['--digits' as string]: digits }}>
      {diff.hunks.map((hunk, index) => (
        <LazyBlock
          key={index}
          estimate={(hunk.lines.length + 1) * ROW_HEIGHT}
          isPinned={!isLazy || index === 0}
        >
          {() => (
            <>
              <div className="diff-hunk-head">
                {renderHunkControl?.(index)}
                <span>{t('diff.from', { line: Math.max(hunk.newStart, 1) })}</span>
                {index === 0 && <Totals lines={lines} />}
              </div>
              <div className="code-text">
                <HunkLines hunk={hunk} path={diff.path} isLazy={isLazy} />
              </div>
            </>
          )}
        </LazyBlock>
      ))}
    </div>
  )
}
