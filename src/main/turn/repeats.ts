import { isDeepStrictEqual } from 'node:util'
import type { ToolCall } from '../../shared/models.ts'

const REMEMBERED_STEPS = 6
const MAX_REPEATS = 4

/** Notices a model that goes round in circles: the same calls with the same results. */
export class RepeatDetector {
  #recent: unknown[] = []
  #repeats = 0

  isStuckAfter(calls: readonly ToolCall[], results: readonly { text: string }[]): boolean {
    const step = calls.flatMap((call, index) => [call.name, call.arguments, results[index]?.text])
    const isRepeat = this.#recent.some((earlier) => isDeepStrictEqual(earlier, step))
    this.#repeats = isRepeat ? this.#repeats + 1 : 0
    this.#recent = [...this.#recent.slice(1 - REMEMBERED_STEPS), step]
    return this.#repeats >= MAX_REPEATS
  }
}
