import { isConflict, type PlannedFile, type UndoPlan } from '../../../shared/changes.ts'
import { UserError } from '../../../shared/phrase.ts'
import { request } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { showToast } from '../../ui/Toasts.tsx'

export interface UndoTarget {
  conversationId: string
  changeIds: string[]
}

/** What may be somebody else's work is never selected for the person. */
export const isSafe = (file: PlannedFile): boolean =>
  !isConflict(file) && file.during !== 'several-commands'

export const defaultSelection = ({ files }: UndoPlan): ReadonlySet<string> =>
  new Set(files.filter(isSafe).map(({ path }) => path))

/** Undoes the selected files. The conflicts go along, so that the model hears that they stay. */
export async function applyUndo(
  target: UndoTarget,
  { files }: UndoPlan,
  selected: ReadonlySet<string>,
  isWhole = true,
): Promise<void> {
  const conflicts = files.filter(isConflict).map(({ path }) => path)
  const { changes, problem } = await request('undo:apply', {
    ...target,
    only: [...selected, ...conflicts],
    overwrite: conflicts.filter((path) => selected.has(path)),
    isWhole,
  })
  if (problem) throw new UserError(problem.key, problem.params)
  if (!changes) showToast(i18next.t('undo:allKept'))
}
