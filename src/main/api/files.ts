import { isAbsolute } from 'node:path'
import { shell } from 'electron'
import type { Handlers } from '../../shared/api/channel.ts'
import type { filesRequests } from '../../shared/api/files.ts'
import { UserError } from '../../shared/phrase.ts'
import { ChangeFeed } from '../folder/change-feed.ts'
import { viewFile } from '../files/read/file-view.ts'
import { gitStatus } from '../folder/git-status.ts'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import type { Folder } from '../folder/folder.ts'
import { openInEditor } from '../desktop/editor.ts'
import type { Services } from './services.ts'

export function filesHandlers({ engine, emit }: Services): Handlers<typeof filesRequests> {
  // The page names a folder but cannot open one this way.
  const opened = new Map<string, WeakRef<Folder>>()
  engine.onProject(({ folder: workspace }) => opened.set(workspace.root, new WeakRef(workspace)))
  const feeds = new WeakMap<Folder, ChangeFeed>()

  function workspaceOf(folder: string): Folder {
    if (!opened.has(folder)) throw new UserError('files:notOpen', { folder })
    return engine.project(folder).folder
  }

  function inside({ folder, path }: { folder: string; path: string }): ResolvedPath {
    const resolved = resolvePath(workspaceOf(folder).root, isAbsolute(path) ? path : `./${path}`)
    if (!resolved.isInside) throw new UserError('files:outside', { path: resolved.display })
    return resolved
  }

  return {
    'files:find': ({ folder, query }) => workspaceOf(folder).index.find(query),
    'files:list': (place) => workspaceOf(place.folder).index.list(inside(place).real),
    'files:read': (place) => viewFile(inside(place)),
    'files:git-status': ({ folder }) => gitStatus(workspaceOf(folder).root),
    'files:watch'({ folder, part, directories }) {
      const workspace = directories.length > 0 ? workspaceOf(folder) : opened.get(folder)?.deref()
      if (!workspace) return
      const deliver = (paths: string[] | null): void => emit('files:changed', { folder, paths })
      const feed = feeds.get(workspace) ?? new ChangeFeed(workspace.watcher, deliver)
      feeds.set(workspace, feed)
      const watched = directories
        .map((path) => resolvePath(workspace.root, `./${path}`))
        .filter(({ isInside }) => isInside)
        .map(({ display }) => (display === '.' ? '' : display))
      feed.watch(part, watched)
    },
    'files:open-in-editor': (place) => openInEditor(inside(place).real, place.line),
    'files:reveal': (place) => shell.showItemInFolder(inside(place).real),
  }
}
