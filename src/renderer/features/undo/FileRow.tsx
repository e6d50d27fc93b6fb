import { ChevronRight } from 'lucide-react'
import { type ReactNode, useCallback, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ChangedFile, ChangeDiff } from '../../../shared/changes.ts'
import { DiffView } from '../../ui/DiffView.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { useFetch } from '../../use-fetch.ts'
import { Pending } from './parts.tsx'

interface FileRowProps {
  file: ChangedFile
  loadDiff: () => Promise<ChangeDiff>
  /** Whether the diff shows until the person says otherwise. */
  isExpanded?: boolean
  leading?: ReactNode
  trailing?: ReactNode
  /** Shown below the file's name. */
  note?: ReactNode
}

const octal = (mode: number) => mode.toString(8).padStart(3, '0')

/** Asks for its diff only once it is on screen. */
function LazyDiff({ load }: { load: () => Promise<ChangeDiff> }) {
  const { t } = useTranslation('undo')
  const [isSeen, setIsSeen] = useState(false)
  const observe = useCallback((element: HTMLDivElement) => {
    const observer = new IntersectionObserver((entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setIsSeen(true)
    })
    observer.observe(element)
    return () => observer.disconnect()
  }, [])
  const { value: diff, problem } = useFetch(isSeen ? [] : null, load)
  if (!diff) {
    return (
      <div ref={observe} className="undo-diff undo-diff-pending">
        <Pending problem={problem} />
      </div>
    )
  }
  const [before, after] = diff.modes?.map(octal) ?? []
  const hasContent = diff.hunks.length > 0 || diff.opaque
  return (
    <div className="undo-diff">
      {diff.modes && <p className="undo-note">{t('modeChange', { before, after })}</p>}
      {hasContent && <DiffView diff={diff} />}
      {!hasContent && !diff.modes && <p className="undo-note">{t('noDiff')}</p>}
    </div>
  )
}

export function FileRow({
  file,
  loadDiff,
  isExpanded = false,
  leading,
  trailing,
  note,
}: FileRowProps) {
  const { t } = useTranslation('undo')
  const [choice, setChoice] = useState<boolean>()
  const isOpen = choice ?? isExpanded
  const path = file.type === 'folder' ? `${file.path}/` : file.path
  return (
    <li className="undo-file">
      <div className="undo-file-head">
        {leading}
        <button
          type="button"
          className="undo-file-toggle"
          aria-expanded={isOpen}
          onClick={() => setChoice(!isOpen)}
        >
          <ChevronRight size={14} aria-hidden />
          <span className={`undo-kind undo-kind-${file.kind}`}>{t(`kind.${file.kind}`)}</span>{' '}
          <code>
            <VisibleText text={file.renamedFrom ? `${file.renamedFrom} → ${path}` : path} />
          </code>
        </button>
        {trailing}
      </div>
      {note}
      {isOpen && <LazyDiff load={loadDiff} />}
    </li>
  )
}
