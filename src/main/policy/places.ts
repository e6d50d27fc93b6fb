import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { POWER_NAMES as LISTED } from '../folder/power-names.ts'
import { powerPaths } from '../shell/power-paths.ts'
import { credentialTest } from '../shell/protected-paths.ts'
import { worktreeAround } from '../shell/sandbox/git-paths.ts'
import { LastReading, StatCache } from '../files/stat-cache.ts'
import { foldersAbove, isWithin } from '../files/paths.ts'
import { realPathOf } from './command/targets.ts'

/** Git itself writes in `.git`, so the sandbox protects only parts of it. Any other write there asks. */
export const POWER_NAMES = ['.git', ...LISTED]
/** The short names of Windows, such as `HUSKY~1`. */
const SHORT_NAME = /^([^~]{1,6})~\d(\.\w{1,3})?$/

/** macOS and Windows take many spellings for one name: any case, ignored marks, a final dot. */
function fold(name: string): string {
  const folded = name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}|:.*/gu, '')
    .replace(/(?<![. ])[. ]+$/, '')
  const stem = SHORT_NAME.exec(folded)?.[1]
  const isShortFor = (long: string) => long.replace(/^\./, '').split('.')[0]?.slice(0, 6) === stem
  return (stem && POWER_NAMES.flatMap((path) => path.split('/')).find(isShortFor)) || folded
}

/** Whether a relative path passes through one of the names that grant power. */
export function isPowerName(path: string): boolean {
  const folded = `/${path.split(/[\\/]/).map(fold).join('/')}/`
  return POWER_NAMES.some((name) => folded.includes(`/${name}/`))
}

const listFor = (root: string, worktree: string | undefined, disk: StatCache): string[] => [
  join(root, '.git'),
  ...powerPaths(root, worktree ? [worktree] : [], disk),
]

/** If a listed path is a link, writing to its target has the same effect. */
const resolved = (path: string): string => realPathOf(path, true).toLowerCase()

const lastList = new LastReading<{ path: string; real?: string }[]>()

/** What grants power by the repository around the root. Every write needs it. */
function powerAround(root: string): string[] {
  const listed = lastList.get([root, homedir(), process.env.PATH], (disk) =>
    listFor(root, worktreeAround(root, disk), disk).map((path) => {
      // Where a link leads can change without a change to the link.
      const hasLink = [path, ...foldersAbove(path)].some((at) => disk.stat(at)?.isSymbolicLink())
      return { path, real: hasLink ? undefined : resolved(path) }
    }),
  )
  return listed.map(({ path, real }) => real ?? resolved(path))
}

/** Returns a test of whether writing a real path in the folder grants power. Make one for each verdict. */
export function powerTest(root: string): (realPath: string) => boolean {
  const disk = new StatCache()
  const byFolder = new Map<string, string[]>()

  /** What grants power by the settings of every repository around this folder. */
  function around(folder: string): string[] {
    let paths = byFolder.get(folder)
    if (paths) return paths
    if (folder === root || !isWithin(root, folder)) paths = powerAround(root)
    else if (!disk.stat(join(folder, '.git'))) paths = around(dirname(folder))
    else paths = [...around(dirname(folder)), ...listFor(root, folder, disk).map(resolved)]
    byFolder.set(folder, paths)
    return paths
  }

  return (realPath) => {
    const asked = realPath.toLowerCase()
    return (
      isPowerName(relative(root, realPath)) ||
      around(dirname(realPath)).some((path) => asked.startsWith(path) && isWithin(path, asked))
    )
  }
}

export interface Places {
  root: string
  /** The project's own folder, if `root` is a worktree of it. */
  home?: string
  dataDir: string
  /** Folders outside the project that may be read without asking, even if they lie in `dataDir`. */
  readableRoots: string[]
  /** The conversation's temporary folder. */
  temporary?: string
}

/** Returns a test of whether a real path holds credentials. Make a new one for each verdict. */
export function credentialsFor({ root, dataDir }: Places): (realPath: string) => boolean {
  const isInStore = credentialTest(dataDir)
  // A conversation's worktree lies within the app's data.
  const isWorktree = root !== dataDir && isWithin(dataDir, root)
  return (realPath) => !(isWorktree && isWithin(root, realPath)) && isInStore(realPath)
}
