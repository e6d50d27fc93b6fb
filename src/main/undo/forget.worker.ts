import { removePath } from '../files/held.ts'
import { serve } from '../files/worker.ts'
import { storeDirOf } from './layout.ts'
import { Store } from './store/store.ts'

const api = {
  forget(dataDir: string, conversationId: string): void {
    const store = new Store(dataDir)
    store.forget(conversationId)
    const { isEmpty } = store.records
    store.database.close()
    // With the last conversation that changed anything goes the copy of the folder.
    if (isEmpty) removePath(storeDirOf(dataDir))
  },
}
export type ForgetApi = typeof api

serve(api)
