import { useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import type { CommandPreview } from '../../../shared/sandbox.ts'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { FileRow } from './FileRow.tsx'
import { FileList, Pending } from './parts.tsx'

interface PreviewResultProps {
  conversationId: string
  approvalId: string
  command: string
}

const FEW_FILES = 3

function Findings({ files, total, output, exitCode }: CommandPreview) {
  const { t } = useTranslation('undo')
  return (
    <>
      <p role="status">
        {total === 0 ? t('preview.noChanges') : t('preview.count', { count: total })}{' '}
        {total > files.length && t('preview.firstShown', { shown: files.length })}
      </p>
      {exitCode !== 0 && (
        <p className="undo-note undo-problem">
          {exitCode === null ? t('preview.cutShort') : t('preview.exitCode', { exitCode })}
        </p>
      )}
      <FileList files={files}>
        {(file) => (
          <FileRow
            key={file.path}
            file={file}
            isExpanded={total <= FEW_FILES}
            loadDiff={async () => file.diff ?? { path: file.path, hunks: [] }}
          />
        )}
      </FileList>
      {output && (
        <figure className="undo-output">
          <figcaption className="undo-note">{t('preview.output')}</figcaption>
          <pre>
            <VisibleText text={output.trimEnd()} />
          </pre>
        </figure>
      )}
      <p className="undo-note">{t('preview.caveat')}</p>
    </>
  )
}

/** Runs the preview when it is mounted, and ends it when it goes. */
export function PreviewResult({ conversationId, approvalId, command }: PreviewResultProps) {
  const { t } = useTranslation('undo')
  const { value, problem } = useFetch([], () =>
    request('preview:run', { conversationId, approvalId, command }),
  )
  useEffect(() => () => void request('preview:end', { approvalId }).catch(showError), [approvalId])
  const section = useRef<HTMLElement>(null)
  useEffect(() => {
    section.current?.scrollIntoView({ block: 'nearest' })
  }, [value, problem])
  return (
    <section ref={section} className="undo-preview undo-stack" aria-label={t('preview.title')}>
      {value ? (
        <Findings {...value} />
      ) : (
        <Pending problem={problem}>{t('preview.running')}</Pending>
      )}
    </section>
  )
}
