import { isSafe, type PlannedFile, type UndoPlan } from '../../../shared/changes.ts'
import { choiceKeyOf, isSafeInGit } from '../../../shared/git-changes.ts'
import { UserError } from '../../../shared/phrase.ts'
import { request } from '../../bridge.ts'
import { i18next } from '../../i18n.ts'
import { showToast } from '../../ui/Toasts.tsx'

export interface UndoTarget {
  conversationId: string
  changeIds: string[]
}

export const defaultSelection = ({ files, git = [] }: UndoPlan): ReadonlySet<string> =>
  new Set([
    ...files.filter(isSafe).map(({ path }) => path),
    ...git.filter(isSafeInGit).map(choiceKeyOf),
  ])

/** A file, and those that are undone only together with it. */
export const withItsGroup = (files: PlannedFile[], file: PlannedFile): PlannedFile[] =>
  file.group ? files.filter(({ group }) => group === file.group) : [file]

/** Undoes the selected files. Those in doubt go along, so that the model hears that they stay. */
export async function applyUndo(
  target: UndoTarget,
  { files }: UndoPlan,
  selected: ReadonlySet<string>,
  isWhole = true,
): Promise<void> {
  const conflicts = files.filter((file) => !isSafe(file)).map(({ path }) => path)
  const { changes, problem } = await request('undo:apply', {
    ...target,
    only: [...selected, ...conflicts],
    overwrite: conflicts.filter((path) => selected.has(path)),
    isWhole,
  })
  if (problem) throw new UserError(problem.key, problem.params)
  if (!changes) showToast(i18next.t('undo:allKept'))
}

/** The words on the button that carries out a selection. */
export function confirmationOf(
  verb: 'undo' | 'redo',
  { git = [] }: UndoPlan,
  selected: ReadonlySet<string>,
): string {
  const count = selected.difference(new Set(git.map(choiceKeyOf))).size
  if (count === selected.size) return i18next.t(`undo:${verb}Count`, { count })
  return count > 0 ? i18next.t(`git:${verb}WithFiles`, { count }) : i18next.t(`git:${verb}`)
}
