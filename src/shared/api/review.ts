import { z } from 'zod'
import type { ConversationSummary } from '../conversation.ts'
import {
  type BranchStatus,
  fileRef,
  type Leftovers,
  type LineCounts,
  MAX_FILES_AT_ONCE,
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

/** With neither field, there was nothing to bring. */
export interface BroughtBack {
  /** The project's conversation in which it can be reviewed and undone. */
  conversation?: ConversationSummary
  /** What the agent was asked to resolve first, a line for each file. */
  conflicts?: string[]
}

const someFiles = z.array(fileRef).max(MAX_FILES_AT_ONCE)
const files = z.array(fileRef).min(1)

export const reviewRequests = {
  'review:files': takes(
    z.strictObject({ ...view, withDiffs: z.boolean().optional() }),
  ).returns<Review>(),
  /** Of these uncommitted files, the paths whose change is not the one that the view shows. */
  'review:unshown': takes(z.strictObject({ ...view, files: someFiles })).returns<string[]>(),
  'review:counts': takes(z.strictObject({ ...view, files: someFiles })).returns<LineCounts[]>(),
  'review:diff': takes(z.strictObject({ ...view, file: fileRef })).returns<ReviewDiff>(),
  /** The lines of the later side, for more context. */
  'review:lines': takes(z.strictObject({ ...view, file: fileRef })).returns<string[]>(),
  /** Without `hunk`, the whole file. Gives the id under which it can be undone. */
  'review:revert': takes(
    z.strictObject({ ...view, file: fileRef, hunk: z.int().nonnegative().optional() }),
  ).returns<string | null>(),
  'worktree:bring-back': takes(z.strictObject({ conversationId })).returns<BroughtBack>(),
  'worktree:leftovers': takes(z.strictObject({ conversationId })).returns<Leftovers>(),
  /** `accepted` are the leftovers that the person was shown. The conversation moves to the project. */
  'worktree:remove': takes(
    z.strictObject({ conversationId, accepted: z.array(z.string()) }),
  ).returns<ConversationSummary>(),
  /** Null outside a repository. */
  'git:branch': takes(z.strictObject({ conversationId })).returns<BranchStatus | null>(),
  /** `files` come from the scope `uncommitted`. `turn:stop` cancels this and the next three. */
  'git:commit': takes(
    z.strictObject({ conversationId, files, message: z.string().trim().min(1).max(20_000) }),
  ).returns(),
  'git:draft': takes(z.strictObject({ conversationId, files })).returns<string>(),
  'git:push': takes(z.strictObject({ conversationId })).returns(),
  /** The address to open. */
  'git:pull-request': takes(z.strictObject({ conversationId })).returns<string>(),
}
