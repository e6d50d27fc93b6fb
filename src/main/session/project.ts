import { hash } from 'node:crypto'
import { mkdirSync, opendirSync, realpathSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { type ResolvedPath, resolvePath } from '../files/paths.ts'
import { codeOf, messageOf, UserError } from '../../shared/phrase.ts'
import { Undo } from '../undo/undo.ts'
import { Extensions } from '../extensions/extensions.ts'
import type { Surroundings } from '../extensions/mcp/transport.ts'
import { Secrets } from '../secrets/secrets.ts'
import { Folder } from '../folder/folder.ts'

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

export const folderDataDir = (dataDir: string, root: string): string =>
  join(dataDir, 'folders', hash('sha256', root).slice(0, 16))

/** An open folder, with all that its conversations share. */
export class Project {
  readonly folder: Folder
  readonly undo: Undo
  readonly secrets: Secrets
  readonly extensions: Extensions

  constructor(root: string, dataDir: string, surroundings: Omit<Surroundings, 'root'>) {
    const ownDataDir = folderDataDir(dataDir, root)
    mkdirSync(ownDataDir, { recursive: true, mode: 0o700 })
    this.folder = new Folder(root, ownDataDir, dataDir)
    this.undo = new Undo(this.folder)
    this.secrets = new Secrets(this.folder)
    this.extensions = new Extensions(this.folder, dataDir, surroundings)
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
