import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import { UserError } from '../../shared/phrase.ts'
import type { Undo } from './undo.ts'
import workerPath from './forget.worker.ts?modulePath'
import { databasePathOf } from './layout.ts'

/** Deletes a conversation's undo data, whether its folder is open, closed or gone. */
export async function forgetConversation(
  workspaceDataDir: string,
  conversationId: string,
  open?: Undo,
): Promise<void> {
  if (!existsSync(databasePathOf(workspaceDataDir))) return
  if (open) return open.forget(conversationId)
  const worker = new Worker(workerPath, { workerData: { workspaceDataDir, conversationId } })
  const [problem] = await once(worker, 'message')
  if (problem) throw new UserError(problem.key, problem.params)
}
