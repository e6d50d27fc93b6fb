import { existsSync } from 'node:fs'
import { WorkerClient } from '../files/worker.ts'
import { addedDataDirs } from './added-store.ts'
import type { ForgetApi } from './forget.worker.ts'
import { GitRecords } from './git/records.ts'
import type { Undo } from './undo.ts'
import type { WideUndo } from './wide-undo.ts'
import workerPath from './forget.worker.ts?modulePath'
import { databasePathOf } from './layout.ts'

/** Deletes a conversation's undo data, whether its folder is open, closed or gone. */
export async function forgetConversation(
  dataDir: string,
  conversationId: string,
  open?: Undo & Partial<Pick<WideUndo, 'addedUndoIn'>>,
): Promise<void> {
  for (const added of addedDataDirs(dataDir)) {
    await forgetConversation(added, conversationId, open?.addedUndoIn?.(added))
  }
  new GitRecords(dataDir).forget(conversationId)
  if (!existsSync(databasePathOf(dataDir))) return
  if (open) return open.forget(conversationId)
  const worker = new WorkerClient<ForgetApi>(workerPath)
  await worker.call('forget', dataDir, conversationId).finally(() => worker.stop())
}
