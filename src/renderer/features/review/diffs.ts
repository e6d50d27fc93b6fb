// The diffs that have been fetched, so that a file that scrolls back into view has its height at once.
import type { ReviewView } from '../../../shared/api/review.ts'
import type { ReviewDiff, ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'

const KEPT = 300

const known = new Map<string, ReviewDiff>()

export const versionOf = ({ path, stamp }: ReviewFile): string => `${path}\0${stamp}`
export const knownDiff = (file: ReviewFile): ReviewDiff | undefined => known.get(versionOf(file))

export function keepDiff(file: ReviewFile, diff: ReviewDiff): void {
  known.set(versionOf(file), diff)
  if (known.size > KEPT) known.delete(known.keys().next().value!)
}

export async function loadDiff(view: ReviewView, file: ReviewFile): Promise<void> {
  if (!knownDiff(file)) keepDiff(file, await request('review:diff', { ...view, file }))
}
