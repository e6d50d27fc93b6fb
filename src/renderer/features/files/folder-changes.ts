import { useEffect, useEffectEvent } from 'react'
import { subscribe } from '../../bridge.ts'

/** Hears the batches of changes in the directories that the window watches. Null: anything changed. */
export function useFolderChanges(folder: string, listener: (paths: string[] | null) => void): void {
  const hear = useEffectEvent(listener)
  useEffect(
    () => subscribe('files:changed', (change) => change.folder === folder && hear(change.paths)),
    [folder],
  )
}

/** Runs `work` one at a time; any number of calls meanwhile lead to one more run. */
export function coalesced(work: () => Promise<void>): () => void {
  let state: 'idle' | 'running' | 'owed' = 'idle'
  const run = (): void => {
    if (state !== 'idle') {
      state = 'owed'
      return
    }
    state = 'running'
    void work().finally(() => {
      const isOwed = state === 'owed'
      state = 'idle'
      if (isOwed) run()
    })
  }
  return run
}
