import type { FileDiff } from './diff.ts'
import type { GitChange, PlannedGitChange } from './git-changes.ts'
import type { Phrase } from './phrase.ts'

export interface ChangedFile {
  /** Relative to the folder, with forward slashes. */
  path: string
  kind: 'created' | 'modified' | 'deleted' | 'renamed' | 'mode'
  type: 'file' | 'folder' | 'link'
  renamedFrom?: string
}

/** Something that undo cannot bring back. */
export interface Uncovered {
  path: string
  reason:
    | 'dependency-folder'
    | 'too-large'
    | 'git'
    | 'outside'
    | 'unreadable'
    | 'quota'
    | 'too-many'
    | 'private'
    | 'unavailable'
}

/** What one call, or one undo, changed. The undo store keeps the whole record under `id`. */
export interface ChangeSummary {
  id: string
  /** The first files; `total` counts all of them. */
  files: ChangedFile[]
  total: number
  uncovered: Uncovered[]
  /** Commits, branches and the like, for each repository in which any changed. */
  git?: GitChange[]
}

export interface ChangeDiff extends FileDiff {
  /** The permissions before and after, if they differ. */
  modes?: [number, number]
}

/** One file of an undo that has not been carried out yet, described as the agent changed it. */
export interface PlannedFile extends ChangedFile {
  /**
   * `merge` keeps later changes. `conflict` is left alone unless the person insists, and so is
   * `unsaved`, whose present content could not be kept.
   */
  outcome: 'restore' | 'merge' | 'conflict' | 'unsaved'
  /** What ran when it changed. A watcher cannot tell who wrote while a command did. */
  during: 'file-tool' | 'command' | 'several-commands'
}

export const isConflict = ({ outcome }: Pick<PlannedFile, 'outcome'>): boolean =>
  outcome === 'conflict' || outcome === 'unsaved'

export interface UndoPlan {
  files: PlannedFile[]
  uncovered: Uncovered[]
  git?: PlannedGitChange[]
}

/** Which files to undo. A renamed file goes by its new path, a repository by `choiceKeyOf`. */
export interface UndoChoice {
  /** Left out, every file is. */
  only?: string[]
  /** The conflicts that the person wants overwritten. */
  overwrite?: string[]
}

export interface UndoOutcome {
  /** Null if no file changed. */
  changes: ChangeSummary | null
  /** The files that were left as they are. */
  conflicts: string[]
  /** Why some of them could not be written. */
  problem?: Phrase
}

export interface NetChanges {
  files: ChangedFile[]
  /** False if the records of some of the changes are no longer kept. */
  isComplete: boolean
}

/** How far the first copy of a folder is. */
export interface CaptureStatus {
  isCopying: boolean
  files: number
  /** The limit that the folder is over, if it is. */
  shortfall?: 'too-many' | 'quota'
  /** Why nothing can be captured. */
  problem?: Phrase
}

export const UNDO_LIMITS = {
  fileBytes: 100 * 1024 ** 2,
  /** Files and folders. */
  entries: 600_000,
  /** Of the whole store of one folder. Half of it is open to the first copy. */
  quotaBytes: 4 * 1024 ** 3,
}
export type UndoLimits = typeof UNDO_LIMITS
