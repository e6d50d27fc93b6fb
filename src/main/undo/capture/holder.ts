import type { Uncovered } from '../../../shared/changes.ts'
import { onDisk } from '../../files/raw-names.ts'
import { statAt } from '../../folder/disk.ts'
import type { Pacer } from '../../folder/pacer.ts'
import { canBeHeld } from '../store/held-files.ts'
import type { Store } from '../store/store.ts'

/** More files than this stay held until the folder closes, or each turn would wait for their links. */
const RELINK_AT_MOST = 1000

/** Holds the folder's uncopied files while commands may run, and knows which are left exposed. */
export class Holder {
  readonly #root: string
  readonly #store: Store
  /** The version of each path that is held. */
  readonly #versions = new Map<string, string>()

  constructor(root: string, store: Store) {
    this.#root = root
    this.#store = store
  }

  /** Gives the files without a copy, those that cannot be held first. */
  async holdAll(pacer: Pacer): Promise<Uncovered[]> {
    const exposed: Uncovered[] = []
    const held: Uncovered[] = []
    for (const [path, state] of this.#store.entries.wanting) {
      const isHeld =
        this.#versions.get(path) === state.content ||
        (canBeHeld(state) && this.#store.held.hold(onDisk(this.#root, path), state))
      if (isHeld) {
        this.#versions.set(path, state.content)
        held.push({ path, reason: state.skipped!, isHeld })
      } else if (statAt(this.#root, path) !== 'absent') {
        exposed.push({ path, reason: state.skipped! })
      }
      if (pacer.isDue) await pacer.pause()
    }
    return exposed.concat(held)
  }

  /** Some programs treat a file with a second name differently, so it has one no longer than needed. */
  release(): void {
    const areMany = this.#versions.size > RELINK_AT_MOST
    if (!areMany) this.#versions.clear()
    this.#store.releaseHeld(areMany)
  }
}
