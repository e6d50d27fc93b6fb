import type { Uncovered } from '../../shared/changes.ts'

/** What lies at one path. */
export interface PathState {
  type: 'file' | 'folder' | 'link'
  mode: number
  /** A file's hash or a link's target. For a skipped file, just enough to tell that it changed. */
  content: string
  /** Why the content is not in the store. */
  skipped?: Uncovered['reason']
  /** These two are set for a file with several hard links. */
  inode?: string
  links?: number
  /** In a step's `before`: the content has no copy, but a hard link kept the file. */
  isHeld?: boolean
  /** In a step's `before`: the number of the file that was there. */
  fileNumber?: string
  /** In a step's `after`: the number of a file that is older than the call, yet new at this path. */
  movedIn?: string
  /** In a step's `after`: found after a crash, with no sign that the command had touched it. */
  isUnseen?: boolean
}

/** Null where nothing does. */
export type State = PathState | null

/** One change of one path. */
export interface Step {
  path: string
  before: State
  after: State
  /** Set when another file than before lies at the path. It is not stored. */
  arrival?: { fileNumber: string; bornAt: number }
}

/** One side of a diff. `bytes` is null for a folder, or a file that is too large to show. */
export type Side = { mode: number; type: PathState['type']; bytes: Uint8Array | null } | null

export const MAX_DIFF_BYTES = 16 * 1024 ** 2

export function isSame(one: State, other: State): boolean {
  if (!one || !other) return one === other
  return one.type === other.type && one.mode === other.mode && one.content === other.content
}

export const isStoredFile = (state: State): state is PathState =>
  state?.type === 'file' && !state.skipped

/** Puts every folder before what it holds. */
export const byPath = (one: { path: string }, other: { path: string }): number =>
  Number(one.path > other.path) - Number(one.path < other.path)
