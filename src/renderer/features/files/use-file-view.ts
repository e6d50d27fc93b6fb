import { useEffect, useMemo, useState } from 'react'
import { ancestorsOf, type FileView } from '../../../shared/files.ts'
import { type Phrase, phraseOf } from '../../../shared/phrase.ts'
import { request } from '../../bridge.ts'
import { coalesced, useFolderChanges } from './folder-changes.ts'

type Loaded = { view: FileView; problem?: undefined } | { view?: undefined; problem: Phrase }

/** A file's content, kept live. Undefined while it loads. */
export function useFileView(folder: string, path: string): Loaded | undefined {
  const [loaded, setLoaded] = useState<Loaded>()
  const load = useMemo(
    () =>
      coalesced(() =>
        request('files:read', { folder, path }).then(
          (view) => setLoaded({ view }),
          (error) => setLoaded({ problem: phraseOf(error) }),
        ),
      ),
    [folder, path],
  )

  useEffect(() => {
    const watch = (directories: string[]) =>
      request('files:watch', { folder, part: 'viewer', directories }).catch(() => {})
    void watch(['', ...ancestorsOf(path)]).then(load)
    return () => void watch([])
  }, [folder, path, load])

  useFolderChanges(folder, (paths) => {
    // A link changes when the file behind it does.
    const names = [path, loaded?.view?.realPath ?? path].flatMap((at) => [at, ...ancestorsOf(at)])
    if (!paths || paths.some((changed) => names.includes(changed))) load()
  })

  return loaded
}
