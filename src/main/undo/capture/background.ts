import type { ChangeSummary } from '../../../shared/changes.ts'
import type { Step } from '../state.ts'
import type { OpenRecord, Records } from '../store/records.ts'
import { summarise } from '../summary.ts'

/** The record of what changes between calls while one agent has processes in the background. */
export class BackgroundRecord {
  readonly record: OpenRecord
  readonly #records: Records
  readonly #paths = new Set<string>()
  #reported: string | undefined

  constructor(records: Records, conversationId: string) {
    this.#records = records
    this.record = records.open(conversationId, '')
    // No call waits for it, so a crash must not leave it open.
    records.close(this.record, 'closed')
  }

  has(path: string): boolean {
    return this.#paths.has(path)
  }

  add(step: Step): void {
    this.#paths.add(step.path)
    this.#records.add(this.record, step, 'background')
    this.#records.close(this.record, 'closed')
  }

  /** The summary, if it reads differently from the last one given. */
  takeNews(): ChangeSummary | null {
    const { id } = this.record
    const found = summarise(id, this.#records.history([id]))
    if (!found && !this.#reported) return null
    const summary = found ?? { id, files: [], total: 0, uncovered: [] }
    const text = JSON.stringify(summary)
    if (text === this.#reported) return null
    this.#reported = text
    return summary
  }

  end(): ChangeSummary | null {
    const news = this.takeNews()
    if (!this.#reported) this.#records.discard(this.record)
    return news
  }
}
