import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { isLoss, type Uncovered } from '../../../shared/changes.ts'
import type { Phrase } from '../../../shared/phrase.ts'
import { say } from '../../i18n.ts'
import { Button } from '../../ui/Button.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { formatCount, limitsInWords } from './limits.ts'
import './undo.css'

const PAGE_SIZE = 100

/** Stands in for what is still loading, or failed to. */
export function Pending({ problem, children }: { problem?: Phrase; children?: ReactNode }) {
  const { t } = useTranslation()
  if (!problem) return <p className="undo-note">{children ?? t('loading')}</p>
  return (
    <p role="alert" className="undo-note undo-problem">
      {say(problem)}
    </p>
  )
}

export function FileList<File>(props: { files: File[]; children: (file: File) => ReactNode }) {
  const { files, children } = props
  const { t } = useTranslation('undo')
  const [shown, setShown] = useState(PAGE_SIZE)
  if (files.length === 0) return null
  return (
    <>
      <ul className="undo-files">{files.slice(0, shown).map(children)}</ul>
      {files.length > shown && (
        <Button variant="ghost" onPress={() => setShown(shown * 2)}>
          {t('showMore', { left: formatCount(files.length - shown) })}
        </Button>
      )}
    </>
  )
}

export function InstallAgain({ lockFiles }: { lockFiles?: string[] }) {
  const { t } = useTranslation('undo')
  return lockFiles && <p>{t('installAgain', { files: lockFiles.join(', ') })}</p>
}

/** The dependency and build folders that were written in. That is no loss, so it is said quietly. */
export function LeftAloneNote({ uncovered }: { uncovered: Uncovered[] }) {
  const { t } = useTranslation('undo')
  const folders = uncovered.filter((each) => each.reason === 'dependency-folder' && !isLoss(each))
  if (folders.length === 0) return null
  return (
    <p className="undo-note">
      <VisibleText text={t('leftAlone', { folders: folders.map(({ path }) => path).join(', ') })} />
    </p>
  )
}

export function UncoveredNote({ uncovered }: { uncovered: Uncovered[] }) {
  const { t } = useTranslation('undo')
  const losses = uncovered.filter(isLoss)
  if (losses.length === 0) return null
  return (
    <div className="undo-uncovered">
      <TriangleAlert size={14} aria-hidden />
      <div>
        {t('notCovered')}
        <ul>
          {losses.map(({ path, reason }) => (
            <li key={path}>
              <code>{path === '.' ? t('wholeFolder') : <VisibleText text={path} />}</code>{' '}
              {t(`reason.${reason}`, limitsInWords())}
            </li>
          ))}
        </ul>
      </div>
    </div>
  )
}
