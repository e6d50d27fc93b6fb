import { useEffect, useMemo, useRef, useState } from 'react'
import type { ReviewView } from '../../../shared/api/review.ts'
import type { LineCounts, Review, ReviewFile } from '../../../shared/review.ts'
import { request } from '../../bridge.ts'
import { useFetch } from '../../use-fetch.ts'
import { keepDiff, versionOf } from './diffs.ts'
import { useRefresh } from './use-refresh.ts'

const FILES_PER_COUNT = 25
/** The first diffs go ahead of the counts. */
const COUNT_DELAY_MS = 200

/** A list that has not changed stays the same object, so that nothing is drawn again. */
export function useReview(view: ReviewView, isWanted = true) {
  const key = JSON.stringify(view)
  const isFirst = useRef(isWanted)
  async function load() {
    const withDiffs = isFirst.current
    isFirst.current = false
    const { diffs = [], ...review } = await request('review:files', { ...view, withDiffs })
    diffs.forEach((diff, at) => keepDiff(review.files[at]!, diff))
    return { key, text: JSON.stringify(review) }
  }
  const { value, problem, reload } = useFetch(isWanted ? [key] : null, load)
  useRefresh(view.conversationId, 'files', reload)
  const text = value?.key === key ? value.text : undefined
  const review = useMemo(() => (text ? (JSON.parse(text) as Review) : undefined), [text])
  return { review, problem }
}

/** The lines that each file gains and loses. Those that the list lacks come a few at a time. */
export function useCounts(view: ReviewView, files: ReviewFile[]) {
  const [known, setKnown] = useState<ReadonlyMap<string, LineCounts>>(new Map())
  useEffect(() => {
    const next = files
      .values()
      .filter((file) => !file.counts && !known.has(versionOf(file)))
      .take(FILES_PER_COUNT)
      .toArray()
    if (next.length === 0) return undefined
    let isWanted = true
    async function count() {
      const counts = await request('review:counts', { ...view, files: next })
      const added = next.map((file, at) => [versionOf(file), counts[at]!] as const)
      if (isWanted) setKnown(new Map([...known, ...added]))
    }
    // A file that cannot be read says so in its diff.
    const timer = setTimeout(() => void count().catch(() => {}), known.size ? 0 : COUNT_DELAY_MS)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [view, files, known])
  return (file: ReviewFile): LineCounts | undefined => file.counts ?? known.get(versionOf(file))
}
