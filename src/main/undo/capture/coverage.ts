import { dirname } from 'node:path'
import { ancestorsOf } from '../../../shared/files.ts'
import type { Uncovered } from '../../../shared/changes.ts'
import { credentialPaths } from '../../shell/protected-paths.ts'
import { realOrSame } from '../../files/stat.ts'
import { pathFrom } from '../../files/paths.ts'
import { isInGit } from '../../folder/kinds.ts'

/** The paths that undo never copies. */
export class Coverage {
  readonly #ownData: Set<string>
  readonly #credentials: Set<string>

  constructor(root: string, workspaceDataDir: string) {
    const inFolder = (path: string) => pathFrom(root, realOrSame(path))
    const appData = dirname(dirname(workspaceDataDir))
    this.#ownData = new Set([appData, workspaceDataDir].map(inFolder))
    this.#credentials = new Set(credentialPaths(appData).map(inFolder))
  }

  /** The app's data changes all the time, and never at a call's wish, so it is not even named. */
  isOwnData(path: string): boolean {
    return this.#ownData.has(path)
  }

  /** Why no copy of this very path is ever made. */
  forbids(path: string): Uncovered['reason'] | undefined {
    if (isInGit(path)) return 'git'
    return this.#credentials.has(path) || this.#ownData.has(path) ? 'private' : undefined
  }

  /** The same for a path and the folders that hold it. */
  forbidsAlong(path: string): Uncovered['reason'] | undefined {
    return [...ancestorsOf(path), path].map((part) => this.forbids(part)).find(Boolean)
  }
}
