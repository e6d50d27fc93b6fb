import { isRedoIn } from '../../shared/change-ids.ts'
import type { UndoChoice, UndoOutcome } from '../../shared/changes.ts'
import { choiceKeyOf } from '../../shared/git-changes.ts'
import type { Transcript } from '../log/transcript.ts'
import { undoNote } from '../log/undo-notes.ts'
import type { Undo } from '../undo/undo.ts'

/** Takes changes back and logs that. Unless `isWhole`, they can still be undone afterwards. */
export async function takeBack(
  { files, log }: Transcript,
  undo: Undo,
  ids: string[],
  { isWhole, ...choice }: UndoChoice & { isWhole: boolean },
): Promise<UndoOutcome> {
  const plan = await undo.plan(ids)
  const outcome = await undo.undo(files.id, ids, choice)
  const { changes, conflicts, problem } = outcome
  if (!changes) return outcome
  const chosen = choice.only && new Set(choice.only)
  const changed = new Set(changes.git?.map(choiceKeyOf))
  const left = {
    ...plan,
    files: plan.files.filter(({ path }) => chosen && !chosen.has(path)),
    git: plan.git?.filter((change) => !changed.has(choiceKeyOf(change))),
  }
  const isRedo = isRedoIn(log.branch, { undone: ids })
  const told = undoNote({ isRedo, changes, conflicts, left })
  log.append({ type: 'undo', undone: isWhole && !problem ? ids : [], changes, conflicts, told })
  return outcome
}
