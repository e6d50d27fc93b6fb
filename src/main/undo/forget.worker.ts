import { rmSync } from 'node:fs'
import { parentPort, workerData } from 'node:worker_threads'
import { phraseOf } from '../../shared/phrase.ts'
import { storeDirOf } from './layout.ts'
import { Store } from './store/store.ts'

const { workspaceDataDir, conversationId } = workerData as {
  workspaceDataDir: string
  conversationId: string
}

try {
  const store = new Store(workspaceDataDir)
  store.forget(conversationId)
  const { isEmpty } = store.records
  store.database.close()
  // With the last conversation that changed anything goes the copy of the folder.
  if (isEmpty) rmSync(storeDirOf(workspaceDataDir), { recursive: true, force: true })
  parentPort?.postMessage(null)
} catch (error) {
  parentPort?.postMessage(phraseOf(error))
}
