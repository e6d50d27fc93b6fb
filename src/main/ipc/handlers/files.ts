import { isAbsolute } from 'node:path'
import { shell } from 'electron'
import type { Handlers } from '../../../shared/ipc/channel.ts'
import type { filesRequests } from '../../../shared/ipc/files.ts'
import { UserError } from '../../../shared/phrase.ts'
import { ChangeFeed } from '../../workspace/change-feed.ts'
import { viewFile } from '../../workspace/read/file-view.ts'
import { gitStatus } from '../../workspace/git-status.ts'
import { type ResolvedPath, resolvePath } from '../../workspace/paths.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import { openInEditor } from '../editor.ts'
import type { Services } from '../services.ts'

export function filesHandlers({ engine, emit }: Services): Handlers<typeof filesRequests> {
  // The page names a folder but cannot open one this way.
  const opened = new Map<string, WeakRef<Workspace>>()
  engine.onProject(({ workspace }) => opened.set(workspace.root, new WeakRef(workspace)))
  const feeds = new WeakMap<Workspace, ChangeFeed>()

  function workspaceOf(folder: string): Workspace {
    if (!opened.has(folder)) throw new UserError('files:notOpen', { folder })
    return engine.project(folder).workspace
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
