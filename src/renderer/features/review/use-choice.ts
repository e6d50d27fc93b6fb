import { useMemo, useState } from 'react'
import type { ReviewView } from '../../../shared/api/review.ts'
import type { ReviewFile } from '../../../shared/review.ts'
import { useReview } from './use-review.ts'

/** Which of the listed files the next commit takes. Only those with uncommitted changes can be chosen. */
export function useChoice(view: ReviewView, listed: ReviewFile[], hasGit: boolean) {
  const isOwnList = view.scope === 'uncommitted'
  const { conversationId } = view
  const { review } = useReview({ conversationId, scope: 'uncommitted' }, hasGit && !isOwnList)
  const uncommitted = isOwnList ? listed : review?.files
  const [picks, setPicks] = useState<ReadonlyMap<string, boolean>>(new Map())
  const open = useMemo(() => {
    // Git may know a rename as a deletion and a new file.
    const names = new Set(listed.flatMap(({ path, renamedFrom }) => [path, renamedFrom]))
    const files = (uncommitted ?? []).filter(({ path }) => names.has(path))
    return new Map(files.map((file) => [file.path, file]))
  }, [listed, uncommitted])
  const isChosen = (path: string) => picks.get(path) ?? !open.get(path)?.mayHoldSecrets
  return {
    chosen: [...open.values()].filter(({ path }) => isChosen(path)),
    count: open.size,
    canChoose: (path: string) => open.has(path),
    isChosen,
    choose: (files: ReviewFile[], isWanted: boolean) => {
      const paths = files.flatMap(({ path, renamedFrom }) => [path, renamedFrom ?? path])
      setPicks(new Map([...picks, ...paths.map((path) => [path, isWanted] as const)]))
    },
  }
}
