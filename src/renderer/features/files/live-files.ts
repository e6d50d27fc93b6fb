import { useEffect, useState } from 'react'
import { ancestorsOf, type FileView } from '../../../shared/files.ts'
import { request } from '../../bridge.ts'
import { showError } from '../../ui/Toasts.tsx'
import { type Fetched, useFetch } from '../../use-fetch.ts'
import { useFolderChanges } from './folder-changes.ts'

/** The files that fit a fuzzy query, kept live. Undefined without a query, and while loading. */
export function useFoundFiles(folder: string, query: string): string[] | undefined {
  const { value, reload } = useFetch(
    query ? [folder, query] : null,
    () => request('files:find', { folder, query }),
    { onError: showError },
  )
  // A notice of lost events can be caused by the search itself, so it starts no new one.
  useFolderChanges(folder, (paths) => paths && reload())
  return value
}

/** A file's content, kept live. */
export function useFileView(folder: string, path: string): Fetched<FileView> {
  // The file is watched before it is read, so that no change falls between.
  const [isWatched, setWatched] = useState(false)
  useEffect(() => {
    const watch = (directories: string[]) =>
      request('files:watch', { folder, part: 'viewer', directories }).catch(() => {})
    void watch(['', ...ancestorsOf(path)]).then(() => setWatched(true))
    return () => void watch([])
  }, [folder, path])

  const file = useFetch(isWatched ? [folder, path] : null, () =>
    request('files:read', { folder, path }),
  )
  useFolderChanges(folder, (paths) => {
    // A link changes when the file behind it does.
    const names = [path, file.value?.realPath ?? path].flatMap((at) => [at, ...ancestorsOf(at)])
    if (!paths || paths.some((changed) => names.includes(changed))) file.reload()
  })
  return file
}
