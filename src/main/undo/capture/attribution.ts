import type { Step } from '../state.ts'
import type { OpenRecord, Records, StepDoubt } from '../store/records.ts'
import type { Witness } from './witness.ts'

/** A file's timestamps come from a clock that lags by up to a tick. */
export const CLOCK_SLACK_MS = 20

const sharedBy = (records: OpenRecord[]): StepDoubt =>
  records.some((each) => each.conversationId !== records[0]!.conversationId)
    ? 'several-commands'
    : undefined

/** Marks a file that is older than the record, and so was brought here rather than made. */
function withOrigin(step: Step, { startedAt }: OpenRecord): Step {
  const { after, arrival } = step
  // A file's birth is stamped by the lagging clock, so within the slack it counts as made.
  const isOlder = after && arrival && arrival.bornAt < startedAt - CLOCK_SLACK_MS
  return isOlder ? { ...step, after: { ...after, movedIn: arrival.fileNumber } } : step
}

/** A change that happened while these commands ran. */
export function addToCommands(records: Records, commands: OpenRecord[], step: Step): void {
  for (const record of commands) records.add(record, withOrigin(step, record), sharedBy(commands))
}

/** A change that was found after the app died in these commands, and so may be the person's. */
export function addAfterCrash(
  records: Records,
  commands: OpenRecord[],
  step: Step,
  witness: Witness,
): void {
  const seen = witness.accountOf(step.path)
  if (seen === 'as-it-is') return addToCommands(records, commands, step)
  const after = step.after && { ...step.after, isUnseen: seen === 'never' || undefined }
  for (const record of commands) {
    records.add(record, withOrigin({ ...step, after }, record), 'after-crash')
  }
}
