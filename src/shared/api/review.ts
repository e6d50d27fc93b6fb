import { z } from 'zod'
import {
  type BranchStatus,
  fileRef,
  type LineCounts,
  type Review,
  REVIEW_SCOPES,
  type ReviewDiff,
} from '../review.ts'
import { takes } from './channel.ts'

const conversationId = z.uuid()
const view = {
  conversationId,
  scope: z.enum(REVIEW_SCOPES),
  /** For the scope `turn`. Left out, it is the latest turn. */
  changeIds: z.array(z.uuid()).optional(),
}
export type ReviewView = z.infer<z.ZodObject<typeof view>>

export const reviewRequests = {
  'review:files': takes(z.strictObject(view)).returns<Review>(),
  'review:counts': takes(z.strictObject({ ...view, files: z.array(fileRef).max(100) })).returns<
    LineCounts[]
  >(),
  'review:diff': takes(z.strictObject({ ...view, file: fileRef })).returns<ReviewDiff>(),
  /** The lines of the later side, for more context. */
  'review:lines': takes(z.strictObject({ ...view, file: fileRef })).returns<string[]>(),
  /** Without `hunk`, the whole file. Gives the id under which it can be undone. */
  'review:revert': takes(
    z.strictObject({ ...view, file: fileRef, hunk: z.int().nonnegative().optional() }),
  ).returns<string | null>(),
  /** Null outside a repository. */
  'git:branch': takes(z.strictObject({ conversationId })).returns<BranchStatus | null>(),
}
