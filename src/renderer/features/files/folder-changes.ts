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
