import { create } from 'zustand'
import type { ReviewView } from '../../../shared/api/review.ts'
import { openSidePane } from '../../state/side-pane.ts'

/** What each conversation's review shows. Without a scope, the pane picks one. */
export const useReviewViews = create<Record<string, Partial<ReviewView>>>(() => ({}))

/** With `changeIds` it shows that turn. */
export function openReview(view: Pick<ReviewView, 'conversationId'> & Partial<ReviewView>): void {
  const scope = view.scope ?? (view.changeIds && 'turn')
  useReviewViews.setState({ [view.conversationId]: { changeIds: view.changeIds, scope } })
  openSidePane('review')
}
