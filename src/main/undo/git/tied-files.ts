// Taking back the files while their commit stays would leave half of each state. So where a commit
// is in doubt but could go back, the files are in doubt with it.
import { isSafe, type UndoChoice, type UndoPlan } from '../../../shared/changes.ts'
import type { PlannedGitChange } from '../../../shared/git-changes.ts'

/** What happened between commands is most often the person's own commit, which is meant to stay. */
export const holdsFilesBack = (change: PlannedGitChange): boolean =>
  change.doubt !== undefined &&
  change.doubt.key !== 'git:doubt.background' &&
  !change.obstacle &&
  (change.commitCount + change.droppedCount + change.indexed > 0 || change.switched !== undefined)

export function tieFiles(plan: UndoPlan): UndoPlan {
  if (!plan.git?.some(holdsFilesBack)) return plan
  const doubt = { reason: 'with-git' as const }
  return { ...plan, files: plan.files.map((file) => (isSafe(file) ? { ...file, doubt } : file)) }
}

/** The choice without the tied files that the person has not insisted on, and those files. */
export function withoutTied({ files }: UndoPlan, { only, overwrite = [] }: UndoChoice) {
  const [wanted, forced] = [new Set(only ?? files.map(({ path }) => path)), new Set(overwrite)]
  const tied = files.filter(({ path, doubt }) => doubt?.reason === 'with-git' && !forced.has(path))
  const staying = tied.map(({ path }) => path).filter((path) => wanted.has(path))
  for (const { path, renamedFrom = path } of tied) {
    wanted.delete(path)
    wanted.delete(renamedFrom)
  }
  return { choice: { only: [...wanted], overwrite }, staying }
}
