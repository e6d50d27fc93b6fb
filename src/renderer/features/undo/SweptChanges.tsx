import { useTranslation } from 'react-i18next'
import type { ChangeSummary } from '../../../shared/changes.ts'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { ChangedFiles } from './ChangedFiles.tsx'

/** What changed outside any call: while a process ran in the background, or unseen by the watcher. */
export function SweptChanges(props: { conversationId: string; changes: ChangeSummary }) {
  const { conversationId, changes } = props
  const { t } = useTranslation(['chat', 'undo'])
  if (changes.total + changes.uncovered.length === 0 && !changes.git) return null
  return (
    <div className="call">
      <p className="call-reason undo-swept">
        {t(changes.processes ? 'undo:whileRunning' : 'swept')}
        {changes.processes?.map((command, index) => (
          <code key={index} title={command}>
            <VisibleText text={command} />
          </code>
        ))}
      </p>
      <ChangedFiles conversationId={conversationId} changes={[changes]} />
    </div>
  )
}
