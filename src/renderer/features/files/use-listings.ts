import { useEffect, useRef, useState } from 'react'
import { ancestorsOf, parentPath } from '../../../shared/files.ts'
import { request } from '../../bridge.ts'
import { coalesced } from '../../coalesced.ts'
import { useFolderChanges } from './folder-changes.ts'
import type { Listing } from './rows.ts'

/** The live content of the root and of every expanded directory that can be seen. */
export function useListings(
  folder: string,
  expanded: ReadonlySet<string>,
): ReadonlyMap<string, Listing> {
  const [listings, setListings] = useState<ReadonlyMap<string, Listing>>(new Map())
  const loaders = useRef(new Map<string, () => void>())

  useEffect(() => {
    function loaderOf(path: string): () => void {
      let shown = ''
      return coalesced(async () => {
        // A directory that cannot be listed, as when it has just gone, shows as empty.
        const listed = await request('files:list', { folder, path }).catch(() => null)
        const { names = '', flags = [] } = listed ?? {}
        const content = `${names}\0${flags.join('')}`
        if (content === shown) return
        shown = content
        const listing = { names: names === '' ? [] : names.split('/'), flags }
        setListings((former) => new Map(former).set(path, listing))
      })
    }
    const isVisible = (path: string) => ancestorsOf(path).every((above) => expanded.has(above))
    const visible = ['', ...[...expanded].filter(isVisible)]
    const former = loaders.current
    loaders.current = new Map(visible.map((path) => [path, former.get(path) ?? loaderOf(path)]))
    const added = [...loaders.current].filter(([path]) => !former.has(path))
    // Watched before it is listed, so that no change falls between. `.git` is for the git marks.
    void request('files:watch', { folder, part: 'tree', directories: [...visible, '.git'] })
      .catch(() => {})
      .then(() => added.forEach(([, load]) => load()))
  }, [folder, expanded])

  useEffect(
    () => () => void request('files:watch', { folder, part: 'tree', directories: [] }),
    [folder],
  )

  useFolderChanges(folder, (paths) => {
    const affectsAll = !paths || paths.some((path) => path.endsWith('.gitignore'))
    const changed = new Set(paths)
    const parents = new Set(paths?.map(parentPath))
    for (const [path, load] of loaders.current) {
      const wasReplaced = [path, ...ancestorsOf(path)].some((each) => changed.has(each))
      if (affectsAll || wasReplaced || parents.has(path)) load()
    }
  })

  return listings
}
