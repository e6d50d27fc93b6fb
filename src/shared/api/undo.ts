import { z } from 'zod'
import type { CaptureStatus, ChangeDiff, NetChanges, UndoOutcome, UndoPlan } from '../changes.ts'
import type { CommandPreview } from '../sandbox.ts'
import { takes } from './channel.ts'

const conversationId = z.uuid()
const paths = z.array(z.string())
const changes = { conversationId, changeIds: z.array(z.uuid()) }
/** Without `changeIds`: everything that the conversation changed. */
const view = { conversationId, changeIds: changes.changeIds.optional() }

export const undoRequests = {
  'undo:status': takes(z.strictObject({ folder: z.string() })).returns<CaptureStatus | null>(),
  'undo:files': takes(z.strictObject(view)).returns<NetChanges>(),
  'undo:diff': takes(
    z.strictObject({ ...view, path: z.string(), renamedFrom: z.string().optional() }),
  ).returns<ChangeDiff>(),
  'undo:plan': takes(z.strictObject(changes)).returns<UndoPlan>(),
  /** From the file as it is now to the file as the undo would leave it. */
  'undo:planned-diff': takes(
    z.strictObject({ ...changes, path: z.string() }),
  ).returns<ChangeDiff>(),
  'undo:apply': takes(
    z.strictObject({
      ...changes,
      only: paths,
      overwrite: paths,
      /** Whether the changes count as undone afterwards. Not so when one file of several is. */
      isWhole: z.boolean(),
    }),
  ).returns<UndoOutcome>(),
  /** Runs the command of a waiting approval, or the person's version of it, over an overlay. */
  'preview:run': takes(
    z.strictObject({ conversationId, approvalId: z.uuid(), command: z.string().min(1) }),
  ).returns<CommandPreview>(),
  'preview:end': takes(z.strictObject({ approvalId: z.uuid() })).returns(),
}

export interface UndoEvents {
  'undo:status': { folder: string; status: CaptureStatus }
}
