import type { Mount } from './planner.ts'

/** What the person's rules keep from a command. */
export interface Denied {
  /** Hidden, or shown from a source that lacks what may not be read. */
  mounts: Mount[]
  locked?: Locked
}

export interface Glob {
  base: string
  glob: string
}

/** What may not be written. */
export interface Locked {
  paths: string[]
  /** Too many to be made read-only, so a change to one is only noticed afterwards. */
  watched: string[]
  /** They also cover what does not exist yet. */
  globs: Glob[]
}

export const allLocked = ({ locked }: Denied): string[] =>
  locked ? [...locked.paths, ...locked.watched] : []
