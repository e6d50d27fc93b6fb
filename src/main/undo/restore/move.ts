import type { PlannedFile } from '../../../shared/changes.ts'
import type { State, Step } from '../state.ts'
import type { RecordedStep } from '../store/records.ts'

/** What undo would do to one path: take it from `now` to `target`. */
export interface Move extends Omit<PlannedFile, 'kind' | 'type' | 'renamedFrom'> {
  /** The agent's net change, and the steps that make it up. */
  change: Step
  steps: RecordedStep[]
  now: State
  target: State
}
