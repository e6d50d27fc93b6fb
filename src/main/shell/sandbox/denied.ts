import type { Mount } from './planner.ts'

/** What the person's rules keep from a command. */
export interface Denied {
  /** Hidden, or shown from a source that lacks what may not be read. */
  mounts: Mount[]
  /** What may not be written. */
  locked: string[]
}
