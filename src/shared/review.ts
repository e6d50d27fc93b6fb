import { z } from 'zod'
import type { ChangeDiff, ChangedFile } from './changes.ts'

export const REVIEW_SCOPES = ['turn', 'conversation', 'uncommitted', 'branch'] as const
export type ReviewScope = (typeof REVIEW_SCOPES)[number]

/** What the person can do to the folder through the app, other than undo. */
export type EditAction =
  | 'reverted'
  | 'reverted-hunk'
  | 'committed'
  | 'ran-hooks'
  | 'brought-back'
  | 'marked-conflicts'

export const MAX_REVIEWED_FILES = 20_000
/** Of which one request reads the contents. */
export const MAX_FILES_AT_ONCE = 100

/** One version of one file's change, as a review listed it. */
export const fileRef = z.object({
  path: z.string().min(1),
  renamedFrom: z.string().optional(),
  /** Differs once either side has changed. */
  stamp: z.string(),
  /** The earlier side, where git holds it. */
  base: z.object({ hash: z.string().regex(/^[\da-f]{40,64}$/), mode: z.int() }).optional(),
})
export type FileRef = z.infer<typeof fileRef>

export interface LineCounts {
  added: number
  removed: number
}

export interface ReviewFile extends Omit<ChangedFile, 'stamp'>, FileRef {
  /** Given where they came at no cost. */
  counts?: LineCounts
  /** New to git, with a name such as `.env`. It is committed only if the person picks it. */
  mayHoldSecrets?: boolean
}

export interface Review {
  files: ReviewFile[]
  /** Why the list is not whole. */
  gap?: 'forgotten' | 'too-many'
  /** What a branch is compared with. */
  base?: string
  /** Of the first few files, if asked for. */
  diffs?: ReviewDiff[]
}

export interface ReviewDiff extends ChangeDiff {
  /** Of the later side. */
  lineCount: number
}

/** What removing a worktree would mean. */
export interface Leftovers {
  /** Work that the project's files lack, by its path from the top of the repository. */
  files: string[]
  /** How many commits stay on `branch`. */
  commits: number
  branch: string
}

export interface BranchStatus {
  /** Null on a detached HEAD. */
  name: string | null
  /** Null before the first commit. */
  head: string | null
  /** What `ahead` and `behind` count against: the upstream, or else the base. */
  against?: string
  ahead: number
  behind: number
  /** Where a push would go. */
  remote?: string
  /** Whether that remote has the branch just as it is here. */
  isPushed: boolean
  /** The branch that a pull request would go into. */
  mergesInto?: string
}
