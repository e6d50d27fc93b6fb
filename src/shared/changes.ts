import type { FileDiff } from './diff.ts'
import type { GitChange, PlannedGitChange } from './git-changes.ts'
import type { Phrase } from './phrase.ts'

export interface ChangedFile {
  /** Relative to the folder, with forward slashes. */
  path: string
  kind: 'created' | 'modified' | 'deleted' | 'renamed' | 'mode'
  type: 'file' | 'folder' | 'link'
  renamedFrom?: string
  /** If asked for: differs once either side of the change does. */
  stamp?: string
  /** It lies in a build folder that git ignores. Such files are listed last. */
  isBuilt?: boolean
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
  /** It, or something in it, was deleted and not made anew. */
  isRemoved?: boolean
  /** A link keeps it through a deletion, so only a write in place destroys it. */
  isHeld?: boolean
}

/** Writing in a cache, a build folder or a repository takes nothing from the person. */
export const isLoss = ({ reason, isRemoved }: Uncovered): boolean =>
  isRemoved === true || (reason !== 'dependency-folder' && reason !== 'git')

/** What one call, or one undo, changed. The undo store keeps the whole record under `id`. */
export interface ChangeSummary {
  id: string
  /** The first files; `total` counts all of them. */
  files: ChangedFile[]
  total: number
  uncovered: Uncovered[]
  /** Commits, branches and the like, for each repository in which any changed. */
  git?: GitChange[]
  /** The lock files that an undo changed, which the installed packages may no longer match. */
  lockFiles?: string[]
  /** Set for what changed between calls: the commands that ran in the background meanwhile. */
  processes?: string[]
}

export interface ChangeDiff extends FileDiff {
  /** The permissions before and after, if they differ. */
  modes?: [number, number]
}

/** One file of an undo that has not been carried out yet, described as the agent changed it. */
export interface PlannedFile extends ChangedFile {
  /**
   * `merge` keeps later changes, and `partial` goes back only as far as the person's own version.
   * `conflict` is left alone unless the person insists, and so is `unsaved`, whose present content
   * could not be kept. `blocked` cannot be undone at present.
   */
  outcome: 'restore' | 'merge' | 'partial' | 'conflict' | 'unsaved' | 'blocked'
  /** What ran when it changed. A watcher cannot tell who wrote while a command did. */
  during: 'file-tool' | 'command' | Unsure
  /** Why undoing it might leave the person with less. `path` is the file that this has to do with. */
  doubt?: {
    reason: Unsure | 'last-copy' | 'moved-in' | 'in-use' | 'together' | 'namesake' | 'with-git'
    path?: string
  }
  /** Files of one group, such as a database and its journal, are undone together or not at all. */
  group?: string
}

type Unsure = 'several-commands' | 'background' | 'after-crash'

export const isConflict = ({ outcome }: Pick<PlannedFile, 'outcome'>): boolean =>
  outcome === 'conflict' || outcome === 'unsaved' || outcome === 'blocked'

/** Whether it is undone by default. */
export const isSafe = (file: Pick<PlannedFile, 'outcome' | 'doubt'>): boolean =>
  !isConflict(file) && !file.doubt

export interface UndoPlan {
  files: PlannedFile[]
  uncovered: Uncovered[]
  git?: PlannedGitChange[]
}

/** Which files to undo. A renamed file goes by its new path, a repository by `choiceKeyOf`. */
export interface UndoChoice {
  /** Left out, every file is. */
  only?: string[]
  /** The files in conflict or in doubt that the person wants undone all the same. */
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
  /** A larger file is not copied, but held by a hard link while commands run. */
  fileBytes: 512 * 1024 ** 2,
  /** Files and folders. */
  entries: 600_000,
  /** A build folder that holds more than either, when it is first seen, is left out. */
  buildEntries: 5000,
  buildBytes: 256 * 1024 ** 2,
  /** Of the whole store of one folder. Half of it is open to the first copy. */
  quotaBytes: 4 * 1024 ** 3,
}
export type UndoLimits = typeof UNDO_LIMITS
