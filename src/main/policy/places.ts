import { join, relative } from 'node:path'
import { credentialTest } from '../shell/protected-paths.ts'
import { statsOf } from '../files/stat.ts'
import { isWithin } from '../files/paths.ts'
import { realPathOf } from './command/targets.ts'

/** What is written under these names later runs, or decides what may run. */
export const POWER_NAMES = ['.git', '.mcp.json', '.countersign']
const SHORT_NAMES = /^(git~\d|mcp~\d\.jso|counte~\d)$/

/** macOS and Windows take many spellings for one name: any case, ignored marks, a final dot. */
export function isPowerName(name: string): boolean {
  const folded = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}|:.*/gu, '')
    .replace(/(?<![. ])[. ]+$/, '')
  return POWER_NAMES.includes(folded) || SHORT_NAMES.test(folded)
}

export function grantsPower(realPath: string, root: string): boolean {
  if (relative(root, realPath).split(/[\\/]/).some(isPowerName)) return true
  // If one of those names is a link, writing to its target has the same effect.
  return POWER_NAMES.map((name) => join(root, name)).some(
    (path) => statsOf(path)?.isSymbolicLink() && isWithin(realPathOf(path, true), realPath),
  )
}

export interface Places {
  root: string
  /** The project's own folder, if `root` is a worktree of it. */
  home?: string
  dataDir: string
  /** Folders outside the project that may be read without asking, even if they lie in `dataDir`. */
  readableRoots: string[]
}

/** Returns a test of whether a real path holds credentials. Make a new one for each verdict. */
export function credentialsFor({ root, dataDir }: Places): (realPath: string) => boolean {
  const isInStore = credentialTest(dataDir)
  // A conversation's worktree lies within the app's data.
  const isWorktree = root !== dataDir && isWithin(dataDir, root)
  return (realPath) => !(isWorktree && isWithin(root, realPath)) && isInStore(realPath)
}
