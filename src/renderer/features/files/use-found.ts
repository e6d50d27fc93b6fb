import { useEffect, useState } from 'react'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { useFolderChanges } from './folder-changes.ts'

/** The files that fit a fuzzy query, kept live. Null without a query, and until the first answer. */
export function useFound(folder: string, query: string): string[] | null {
  const [found, setFound] = useState<string[] | null>(null)
  const [version, setVersion] = useState(0)
  // A lost-events notice can be the search's own doing, so it starts no other.
  useFolderChanges(folder, (paths) => query !== '' && paths && setVersion(version + 1))
  if (query === '' && found !== null) setFound(null)

  useEffect(() => {
    if (query === '') return undefined
    let isWanted = true
    request('files:find', { folder, query }).then((paths) => isWanted && setFound(paths), showError)
    return () => {
      isWanted = false
    }
  }, [folder, query, version])

  return query === '' ? null : found
}
