import { Undo2 } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ChangeSummary } from '../../../shared/changes.ts'
import { request } from '../../bridge.ts'
import { Button, IconButton } from '../../ui/Button.tsx'
import { ChangesDialog } from './ChangesDialog.tsx'
import { FileRow } from './FileRow.tsx'
import { GitChanges } from './GitChanges.tsx'
import { formatCount } from './limits.ts'
import { FileList, UncoveredNote } from './parts.tsx'
import { useUndo } from './use-undo.tsx'

interface ChangedFilesProps {
  conversationId: string
  changes: ChangeSummary[]
  isExpanded?: boolean
}

const FILES_ON_CARD = 8

/** What one call changed, on its card. A sub-agent's call holds several changes. */
export function ChangedFiles({ conversationId, changes, isExpanded }: ChangedFilesProps) {
  const { t } = useTranslation('undo')
  const [isShowingAll, setIsShowingAll] = useState(false)
  const target = { conversationId, changeIds: changes.map(({ id }) => id) }
  const { start, isBusy, dialog } = useUndo(target)
  const git = changes.flatMap((each) => each.git ?? [])
  const listed = changes.flatMap(({ files }) => files)
  const files = firstOfEachPath(listed)
  const total = changes.reduce((sum, each) => sum + each.total, files.length - listed.length)
  return (
    <div className="undo-card undo-stack">
      <FileList files={files.slice(0, FILES_ON_CARD)}>
        {(file) => (
          <FileRow
            key={file.path}
            file={file}
            isExpanded={isExpanded}
            loadDiff={() =>
              request('undo:diff', { ...target, path: file.path, renamedFrom: file.renamedFrom })
            }
            trailing={
              <IconButton
                icon={Undo2}
                label={t('undoFile', { path: file.path })}
                data-busy={isBusy || undefined}
                onPress={() => start(file.path)}
              />
            }
          />
        )}
      </FileList>
      <GitChanges changes={git} />
      <UncoveredNote uncovered={firstOfEachPath(changes.flatMap(({ uncovered }) => uncovered))} />
      {(total > 1 || git.length > 0) && (
        <div className="undo-bar">
          <Button variant="ghost" data-busy={isBusy || undefined} onPress={() => start()}>
            <Undo2 size={14} aria-hidden />
            {t('undoCall')}
          </Button>
          {total > FILES_ON_CARD && (
            <Button variant="ghost" onPress={() => setIsShowingAll(true)}>
              {t('showAll', { total: formatCount(total) })}
            </Button>
          )}
        </div>
      )}
      {dialog}
      {isShowingAll && <ChangesDialog {...target} onClose={() => setIsShowingAll(false)} />}
    </div>
  )
}

const firstOfEachPath = <Item extends { path: string }>(items: Item[]): Item[] =>
  Array.from(Map.groupBy(items, ({ path }) => path).values(), ([first]) => first!)
