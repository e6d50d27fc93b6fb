import type { Handlers } from '../../shared/api/channel.ts'
import type { filesRequests } from '../../shared/api/files.ts'
import { resolvePath } from '../files/paths.ts'
import { viewFile } from '../files/read/file-view.ts'
import { ChangeFeed } from '../folder/change-feed.ts'
import type { Folder } from '../folder/folder.ts'
import { gitStatus } from '../folder/git-status.ts'
import { modifiedSince } from '../folder/modified-since.ts'
import type { Engine } from '../session/engine.ts'
import { measureStorage } from '../session/storage-use.ts'

export function filesHandlers(engine: Engine): Handlers<typeof filesRequests> {
  const { emit, dataDir } = engine.services
  const feeds = new WeakMap<Folder, ChangeFeed>()
  const folderOf = (root: string): Folder => engine.knownProject(root).folder

  return {
    'files:find': ({ folder, query }) => folderOf(folder).index.find(query),
    'files:list': ({ folder, path }) =>
      folderOf(folder).index.list(engine.knownProject(folder).pathInside(path).real),
    'files:read': ({ folder, path }) => viewFile(engine.knownProject(folder).pathInside(path)),
    'files:git-status': ({ folder }) => gitStatus(folderOf(folder).root),
    'files:modified-since'({ folder, at, paths }) {
      const { root } = folderOf(folder)
      return modifiedSince(
        root,
        at,
        paths.filter((path) => resolvePath(root, `./${path}`).isInside),
      )
    },
    'files:watch'({ folder: root, part, directories }) {
      // Ending a watch must not open a folder that has been closed.
      const folder = directories.length > 0 ? folderOf(root) : engine.projectIfOpen(root)?.folder
      if (!folder) return
      const deliver = (paths: string[] | null): void =>
        emit('files:changed', { folder: root, paths })
      const feed = feeds.get(folder) ?? new ChangeFeed(folder.watcher, deliver)
      feeds.set(folder, feed)
      const watched = directories
        .map((path) => resolvePath(folder.root, `./${path}`))
        .filter(({ isInside }) => isInside)
        .map(({ display }) => (display === '.' ? '' : display))
      feed.watch(part, watched)
    },
    'storage:use': () => measureStorage(dataDir),
  }
}
