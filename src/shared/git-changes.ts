import type { Phrase } from './phrase.ts'

export interface Commit {
  hash: string
  subject: string
  /** Left out for a commit that is on no branch. */
  branch?: string
}

/** Where HEAD is. A branch without commits has no `hash`, a detached HEAD no `branch`. */
export interface Checkout {
  branch?: string
  hash?: string
}

export interface RefChange {
  type: 'branch' | 'tag'
  name: string
  /** Null where it does not exist. */
  from: string | null
  to: string | null
}

export type GitOperation = 'merge' | 'rebase' | 'am' | 'cherry-pick' | 'revert' | 'bisect'

/** What happened in one repository. Lists hold their first items only. */
export interface GitChange {
  /** Its working tree, relative to the folder: '' for the folder itself, '..' for one around it. */
  repository: string
  /** The commits that were made, newest first. Fetched ones are not among them. */
  commits: Commit[]
  commitCount: number
  /** The commits that no branch or tag holds any more, as after an amend, a reset or an undo. */
  dropped: Commit[]
  droppedCount: number
  refs: RefChange[]
  refCount: number
  switched?: { from: Checkout; to: Checkout }
  /** The messages of the entries. */
  stash?: { added: string[]; removed: string[] }
  /** How many files have another version in the index. */
  indexed: number
  /** What was under way before and after, if that, or its progress, changed. */
  operation?: { from: GitOperation | null; to: GitOperation | null }
}

/** One repository of an undo that has not been carried out yet, described as the agent changed it. */
export interface PlannedGitChange extends GitChange {
  /** Why it cannot go back, so that only the files can. */
  obstacle?: Phrase
  /** Why it is not selected by default. */
  doubt?: Phrase
}

/** Stands for a repository among the paths that the person chooses to undo. */
export const choiceKeyOf = ({ repository }: Pick<GitChange, 'repository'>): string =>
  repository ? `${repository}/.git` : '.git'

export const isSafeInGit = ({ obstacle, doubt }: PlannedGitChange): boolean => !obstacle && !doubt

export const shortHash = (hash: string): string => hash.slice(0, 7)
