import { memo, useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { CodeLine, Lines } from './CodeLines.tsx'
import { CopyButton } from './CopyButton.tsx'
import { useHighlight } from './highlight.ts'

interface CodeProps {
  text: string
  /** A language's name, a file extension or a path. */
  language?: string
}

/** A block of highlighted code with a copy button. Long lines wrap, so none is hidden. */
export const Code = memo(({ text, language }: CodeProps) => {
  const { t } = useTranslation('chat')
  const lines = useMemo(() => text.split(/\r?\n/), [text])
  const tokens = useHighlight(text, language)
  return (
    <div className="code-block">
      <div className="code-block-copy">
        <CopyButton text={text} label={t('copyCode')} />
      </div>
      <div role="code" className="code-text">
        <Lines lines={lines}>
          {(line, index) => (
            <div key={index}>
              <CodeLine text={line} tokens={tokens?.[index]} />
              {'\n'}
            </div>
          )}
        </Lines>
      </div>
    </div>
  )
})
