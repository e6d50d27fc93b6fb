import type { Entry } from '../../shared/log.ts'
import type { Block } from '../../shared/models.ts'
import { callsIn } from './history.ts'

/**
 * Keeps call ids unique in a whole log, since undo, cards and sub-agents find their call by its id.
 * A provider that counts its calls starts over after a compaction or a rewind.
 */
export class CallIds {
  readonly #taken: Set<string>

  constructor(entries: readonly Entry[]) {
    const blocks = entries.flatMap((entry) => (entry.type === 'assistant' ? entry.blocks : []))
    this.#taken = new Set(callsIn(blocks).map(({ id }) => id))
  }

  /** Only an id's last number changes, because some models rely on the form of their own. */
  claim(blocks: readonly Block[]): Block[] {
    return blocks.map((block) => {
      if (block.type !== 'call') return block
      let { id } = block
      for (let number = this.#taken.size; this.#taken.has(id); number++) {
        id = block.id.replace(/\d*$/, String(number))
      }
      this.#taken.add(id)
      return { ...block, id }
    })
  }
}
