import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { Virtuoso } from 'react-virtuoso'
import { CodeLine } from '../../ui/CodeLines.tsx'
import { useHighlight } from '../../ui/highlight.ts'

/** Laying out more of one line, as in a minified bundle, would stall the window. */
const MAX_LINE_LENGTH = 5000
/** Lines this far out of view stay in the page, so that a selection can reach them. */
const SPARE_PIXELS = 2000

interface SourceViewProps {
  text: string
  path: string
  /** Shown in the middle and marked, from 1. */
  line?: number
  label: string
}

export function SourceView({ text, path, line, label }: SourceViewProps) {
  const { t } = useTranslation('files')
  const source = useMemo(() => text.replaceAll(/\r\n/g, '\n').replace(/\n$/, ''), [text])
  const lines = useMemo(() => source.split(source.includes('\n') ? '\n' : '\r'), [source])
  const tokens = useHighlight(source, path)
  const target = line === undefined ? undefined : Math.min(Math.max(line, 1), lines.length) - 1
  const gutter = `${String(lines.length).length + 3}ch`
  return (
    <Virtuoso
      key={line}
      role="group"
      aria-label={label}
      className="viewer-source code-text"
      data={lines}
      increaseViewportBy={SPARE_PIXELS}
      initialTopMostItemIndex={target === undefined ? 0 : { index: target, align: 'center' }}
      itemContent={(index, content) => (
        <div className="viewer-line" aria-current={index === target ? 'location' : undefined}>
          <span className="viewer-number" data-number={index + 1} style={{ width: gutter }} />
          <span className="viewer-code">
            <CodeLine text={content.slice(0, MAX_LINE_LENGTH)} tokens={tokens?.[index]} />
            {content.length > MAX_LINE_LENGTH && (
              <span className="viewer-cut">
                {t('lineCut', { length: content.length - MAX_LINE_LENGTH })}
              </span>
            )}
            {content === '' && <br />}
          </span>
        </div>
      )}
    />
  )
}
