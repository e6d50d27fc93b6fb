import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { request } from '../../bridge.ts'
import { Button } from '../../ui/Button.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { useFetch } from '../../use-fetch.ts'
import { FileRow } from './FileRow.tsx'
import { FileList, Pending } from './parts.tsx'

interface ChangesDialogProps {
  conversationId: string
  /** Left out, everything that the conversation changed is shown. */
  changeIds?: string[]
  onClose: () => void
}

export function ChangesDialog({ conversationId, changeIds, onClose }: ChangesDialogProps) {
  const { t } = useTranslation('undo')
  const [isExpanded, setIsExpanded] = useState(true)
  const view = { conversationId, changeIds }
  const { value, problem } = useFetch([], () => request('undo:files', view))
  const count = value?.files.length ?? 0
  return (
    <Dialog title={t('changes.title')} size="large" onClose={onClose}>
      <div className="undo-stack">
        {!value && <Pending problem={problem} />}
        {value && !value.isComplete && <p className="undo-note">{t('changes.incomplete')}</p>}
        {value?.isComplete && count === 0 && <p className="undo-empty">{t('changes.none')}</p>}
        {count > 0 && (
          <div className="undo-bar">
            <p className="undo-note">{t('changes.count', { count })}</p>
            <Button variant="ghost" onPress={() => setIsExpanded(!isExpanded)}>
              {t(isExpanded ? 'changes.collapse' : 'changes.expand')}
            </Button>
          </div>
        )}
        <FileList key={String(isExpanded)} files={value?.files ?? []}>
          {(file) => (
            <FileRow
              key={file.path}
              file={file}
              isExpanded={isExpanded}
              loadDiff={() =>
                request('undo:diff', { ...view, path: file.path, renamedFrom: file.renamedFrom })
              }
            />
          )}
        </FileList>
      </div>
    </Dialog>
  )
}
