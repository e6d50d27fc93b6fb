import { hash } from 'node:crypto'
import type { ToolCall } from '../../shared/models.ts'

const REMEMBERED_STEPS = 6
const MAX_REPEATS = 4

/** Notices a model that goes round in circles: the same calls with the same results. */
export class RepeatDetector {
  #recent: string[] = []
  #repeats = 0

  isStuckAfter(calls: readonly ToolCall[], results: readonly { text: string }[]): boolean {
    const parts = calls.map((call, index) => `${call.name}${call.arguments}${results[index]?.text}`)
    const step = hash('sha1', parts.join('\0'))
    this.#repeats = this.#recent.includes(step) ? this.#repeats + 1 : 0
    this.#recent = [...this.#recent.slice(1 - REMEMBERED_STEPS), step]
    return this.#repeats >= MAX_REPEATS
  }
}
