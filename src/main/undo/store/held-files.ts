import * as fs from 'node:fs'
import { join } from 'node:path'
import { versionOf } from '../../files/stamp.ts'
import { namesIn, orUndefined, statsOf } from '../../files/stat.ts'
import type { PathState, State } from '../state.ts'

/** Whether a file has no copy merely for want of room. */
export const canBeHeld = (state: State | undefined): boolean =>
  state?.type === 'file' && (state.skipped === 'too-large' || state.skipped === 'quota')

/**
 * Second names for the files that have no copy. A hard link takes no room, and keeps a file through
 * its deletion or replacement, though not through a write in place.
 */
export class HeldFiles {
  readonly #directory: string

  constructor(directory: string) {
    this.#directory = directory
  }

  /** False where no link can be made, as on another disk than the app's data. */
  hold(place: string | Buffer, state: PathState): boolean {
    if (!statsOf(this.placeOf(state))) {
      orUndefined(() => {
        fs.mkdirSync(this.#directory, { recursive: true, mode: 0o700 })
        fs.linkSync(place, this.placeOf(state))
      })
    }
    return statsOf(this.placeOf(state)) !== undefined
  }

  /** Whether this very version is there. */
  has(state: State): boolean {
    if (!state || !canBeHeld(state)) return false
    const stats = statsOf(this.placeOf(state))
    return stats !== undefined && versionOf(stats) === state.content
  }

  /** A link is named by its inode, with which the version of a skipped file begins. */
  placeOf({ content }: PathState): string {
    return join(this.#directory, content.split(':')[0]!)
  }

  /** Lets go of each file for which `isNeeded` is false. */
  release(isNeeded: (stats: fs.Stats) => boolean): void {
    for (const name of namesIn(this.#directory)) {
      const place = join(this.#directory, name)
      const stats = statsOf(place)
      if (stats && !isNeeded(stats)) orUndefined(() => fs.unlinkSync(place))
    }
  }
}
