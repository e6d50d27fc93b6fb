import { mkdirSync, opendirSync, realpathSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import { orUndefined } from '../files/stat.ts'
import { codeOf, messageOf, UserError } from '../../shared/phrase.ts'
import { WideUndo } from '../undo/wide-undo.ts'
import { Extensions } from '../extensions/extensions.ts'
import type { Surroundings } from '../extensions/mcp/surroundings.ts'
import { Secrets } from '../secrets/secrets.ts'
import { Folder } from '../folder/folder.ts'
import type { SettingsStore } from '../folder/settings-store.ts'
import { HiddenPaths } from '../policy/hidden-paths.ts'
import type { Home } from './homes.ts'
import { folderDataDir } from './identity.ts'

const FOLDER_PROBLEMS: Record<string, string> = {
  ENOENT: 'conversation:folderMissing',
  ENOTDIR: 'conversation:notAFolder',
  EACCES: 'conversation:folderForbidden',
  EPERM: 'conversation:folderForbidden',
}

/** The folder's path with links resolved. Throws unless the folder can be read. */
export function readableFolder(folder: string): string {
  try {
    const root = realpathSync.native(folder)
    opendirSync(root).closeSync()
    return root
  } catch (error) {
    const key = FOLDER_PROBLEMS[codeOf(error) ?? ''] ?? 'conversation:folderUnreadable'
    throw new UserError(key, { folder, detail: messageOf(error) })
  }
}

/** An open folder, with all that its conversations share. */
export class Project {
  readonly folder: Folder
  readonly undo: WideUndo
  readonly secrets: Secrets
  readonly extensions: Extensions
  readonly hiddenPaths: HiddenPaths

  /** The project's own folder. For a worktree, that is not `folder.root`. */
  readonly home: string
  readonly settings: SettingsStore

  constructor(
    root: string,
    home: Home,
    dataDir: string,
    surroundings: Omit<Surroundings, 'root'>,
    /** For a worktree, opens the project's own folder. */
    openHome?: () => Project,
  ) {
    this.home = home.root
    this.settings = home.settings
    const ownDataDir = folderDataDir(dataDir, root)
    mkdirSync(ownDataDir, { recursive: true, mode: 0o700 })
    this.folder = new Folder(root, ownDataDir, dataDir)
    this.undo = new WideUndo(this.folder)
    const added = () => this.undo.addedRoots.map((each) => this.undo.added(each).folder)
    this.hiddenPaths = new HiddenPaths(this.folder, home.root, added)
    this.secrets = new Secrets(
      this.folder,
      home.answers,
      () => openHome && orUndefined(openHome)?.secrets,
      added,
    )
    const subfolders = async () => {
      const folders = [this.folder, (openHome && orUndefined(openHome)?.folder) ?? []].flat()
      const found = folders.map(async ({ root: top, inventory }) =>
        (await inventory.powerFolders()).sort().map((folder) => ({ top, folder })),
      )
      return (await Promise.all(found)).flat()
    }
    this.extensions = new Extensions(
      { root, home: home.root, dataDir: home.dataDir, subfolders },
      dataDir,
      surroundings,
    )
  }

  /** A path that the window names. Throws if it leads out of the folder. */
  pathInside(path: string): ResolvedPath {
    const resolved = resolvePath(this.folder.root, isAbsolute(path) ? path : `./${path}`)
    if (!resolved.isInside) throw new UserError('files:outside', { path: resolved.display })
    return resolved
  }

  async dispose(): Promise<void> {
    await Promise.all([this.extensions.servers.dispose(), this.undo.dispose()])
    await this.folder.dispose()
  }
}
