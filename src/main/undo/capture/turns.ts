import { statAt } from '../../folder/disk.ts'
import type { Step } from '../state.ts'
import type { OpenRecord, Records } from '../store/records.ts'
import { CLOCK_SLACK_MS } from './attribution.ts'

interface Turn {
  firstRecord: number
  /** When its first command began. */
  commandsSince?: number
  /** Holds what its commands changed without the watcher seeing it. */
  sweep?: OpenRecord
}

/** The turns that are under way in a folder, by conversation. */
export class Turns {
  readonly #root: string
  readonly #records: Records
  readonly #turns = new Map<string, Turn>()

  constructor(root: string, records: Records) {
    this.#root = root
    this.#records = records
  }

  /** The number of the oldest record of any of them. */
  get oldestRecord(): number {
    return Math.min(...Array.from(this.#turns.values(), ({ firstRecord }) => firstRecord))
  }

  get haveRunCommands(): boolean {
    return this.#turns.values().some(({ commandsSince }) => commandsSince)
  }

  get(conversationId: string): Readonly<Turn> | undefined {
    return this.#turns.get(conversationId)
  }

  /** A record that claims no paths is a command's. */
  note({ conversationId, number, claims }: OpenRecord): void {
    const turn = this.#turns.get(conversationId) ?? { firstRecord: number }
    if (!claims) turn.commandsSince ??= Date.now()
    this.#turns.set(conversationId, turn)
  }

  end(conversationId: string): void {
    this.#turns.delete(conversationId)
  }

  /** A change without an event belongs to the turns that had run a command by then. */
  addUnseen(step: Step): void {
    const found = statAt(this.#root, step.path)
    const changedAt = typeof found === 'object' ? found.ctimeMs : Date.now()
    const suspects = [...this.#turns].filter(
      ([, { commandsSince = Infinity }]) => commandsSince < changedAt + CLOCK_SLACK_MS,
    )
    for (const [conversationId, turn] of suspects) {
      if (!turn.sweep) {
        turn.sweep = this.#records.open(conversationId, '')
        // No call waits for it, so a crash must not leave it open.
        this.#records.close(turn.sweep, 'closed')
      }
      this.#records.add(turn.sweep, step, suspects.length > 1 ? 'several-commands' : undefined)
    }
  }
}
