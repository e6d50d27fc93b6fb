import { useTranslation } from 'react-i18next'
import { isConflict, isSafe, type PlannedFile, type UndoPlan } from '../../../shared/changes.ts'
import { request } from '../../bridge.ts'
import { Checkbox } from '../../ui/Checkbox.tsx'
import { FileRow } from './FileRow.tsx'
import { GitPlan } from './GitChanges.tsx'
import { VisibleText } from '../../ui/VisibleText.tsx'
import { FileList, LeftAloneNote, UncoveredNote } from './parts.tsx'
import { type UndoTarget, withItsGroup } from './selection.ts'

interface PlanListProps {
  target: UndoTarget
  plan: UndoPlan
  selected: ReadonlySet<string>
  onSelect: (selected: ReadonlySet<string>) => void
}

function Remark({ file }: { file: PlannedFile }) {
  const { t } = useTranslation('undo')
  const { outcome } = file
  if (outcome === 'restore') return null
  return (
    <span className={isSafe(file) ? 'undo-remark' : 'undo-remark undo-remark-warning'}>
      {t(`plan.${outcome}`)}
    </span>
  )
}

function Doubt({ doubt: { reason, path } }: { doubt: NonNullable<PlannedFile['doubt']> }) {
  const { t } = useTranslation('undo')
  return (
    <p className="undo-doubt">
      <VisibleText text={t(`doubt.${reason}`, { path })} />
    </p>
  )
}

/** The files of an undo, each of which the person may leave out. */
export function PlanList({ target, plan, selected, onSelect }: PlanListProps) {
  const { t } = useTranslation('undo')
  const { files, uncovered } = plan
  const select = (paths: string[], isOn: boolean) =>
    onSelect(isOn ? selected.union(new Set(paths)) : selected.difference(new Set(paths)))
  const plain = files.filter((file) => !isConflict(file)).map(({ path }) => path)
  const tied = files.filter(({ doubt }) => doubt?.reason === 'with-git').map(({ path }) => path)
  return (
    <div className="undo-stack">
      <GitPlan
        planned={plan.git}
        hasFiles={files.length > 0}
        selected={selected}
        onSelect={(keys, isOn) => select([...keys, ...tied], isOn)}
      />
      {files.some(({ during }) => during !== 'file-tool') && <p>{t('plan.whoWrote')}</p>}
      {files.some(isConflict) && <p>{t('plan.conflicts')}</p>}
      <div className="undo-bar">
        {plain.length > 1 && (
          <Checkbox
            isSelected={plain.every((path) => selected.has(path))}
            onChange={(isOn) => select(plain, isOn)}
          >
            {t('plan.selectAll')}
          </Checkbox>
        )}
        {files.length > 0 && <p className="undo-note">{t('plan.diffMeaning')}</p>}
      </div>
      <FileList files={[...files.filter((file) => !isSafe(file)), ...files.filter(isSafe)]}>
        {(file) => (
          <FileRow
            key={file.path}
            file={file}
            isExpanded={isConflict(file)}
            loadDiff={() => request('undo:planned-diff', { ...target, path: file.path })}
            leading={
              <Checkbox
                aria-label={file.path}
                isSelected={selected.has(file.path)}
                isDisabled={file.outcome === 'blocked'}
                onChange={(isOn) =>
                  select(
                    withItsGroup(files, file).map(({ path }) => path),
                    isOn,
                  )
                }
              />
            }
            trailing={<Remark file={file} />}
            note={file.doubt && <Doubt doubt={file.doubt} />}
          />
        )}
      </FileList>
      <UncoveredNote uncovered={uncovered} />
      <LeftAloneNote uncovered={uncovered} />
    </div>
  )
}
