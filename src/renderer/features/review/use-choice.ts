import { useMemo, useState } from 'react'
import type { ReviewView } from '../../../shared/api/review.ts'
import { MAX_FILES_AT_ONCE, type ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'
import { useReview } from './use-review.ts'

const CHECK_DELAY_MS = 200

/** Which of the listed files the next commit takes. Only those with uncommitted changes can be chosen. */
export function useChoice(view: ReviewView, listed: ReviewFile[], hasGit: boolean) {
  const isOwnList = view.scope === 'uncommitted'
  const { conversationId } = view
  const { review } = useReview(
    { conversationId, scope: 'uncommitted' },
    hasGit && !isOwnList && listed.length > 0,
  )
  const uncommitted = isOwnList ? listed : review?.files
  const [picks, setPicks] = useState<ReadonlyMap<string, boolean>>(new Map())
  const open = useMemo(() => {
    // Git may know a rename as a deletion and a new file.
    const names = new Set(listed.flatMap(({ path, renamedFrom }) => [path, renamedFrom]))
    const files = (uncommitted ?? []).filter(({ path }) => names.has(path))
    return new Map(files.map((file) => [file.path, file]))
  }, [listed, uncommitted])
  const isChosen = (path: string) => picks.get(path) ?? !open.get(path)?.mayHoldSecrets
  const chosen = [...open.values()].filter(({ path }) => isChosen(path))
  const checked = chosen.slice(0, MAX_FILES_AT_ONCE)
  const isRecorded = view.scope === 'turn' || view.scope === 'conversation'
  const { value: unshown = [] } = useFetch(
    isRecorded && checked.length > 0 ? [checked, listed.length] : null,
    () => request('review:unshown', { ...view, files: checked }),
    { delayMs: CHECK_DELAY_MS },
  )
  return {
    chosen,
    /** The chosen files of which the commit would hold more, or less, than this scope shows. */
    unshown,
    count: open.size,
    canChoose: (path: string) => open.has(path),
    isChosen,
    choose: (files: ReviewFile[], isWanted: boolean) => {
      const paths = files.flatMap(({ path, renamedFrom }) => [path, renamedFrom ?? path])
      setPicks(new Map([...picks, ...paths.map((path) => [path, isWanted] as const)]))
    },
  }
}
