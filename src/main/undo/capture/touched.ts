import type { Uncovered } from '../../../shared/changes.ts'
import { parentPath } from '../../../shared/files.ts'
import { statAt } from '../../folder/disk.ts'
import type { Touched } from '../store/records.ts'

const MAX_VANISHED = 50
/** Tools keep their caches and temporary files under such names. */
const SCRATCH = /(^|\/)(\.(?!venv(\/|$))|__pycache__(\/|$))/

/** Whether a path, which is `folder` or lies in it, is one that nobody would miss. */
export const isScratch = ({ path, reason }: Uncovered, inside = path): boolean =>
  reason === 'dependency-folder' && SCRATCH.test(inside.slice(parentPath(path).length))

/**
 * What a command did in a folder that undo leaves out, judged by the paths that the watcher saw there.
 * A build or an install writes; a command that only takes files away may have taken the last copy.
 */
export function describeTouch(
  root: string,
  folder: Uncovered,
  paths: Set<string>,
  since: number,
): Touched {
  const { path, reason } = folder
  if (reason === 'git') return folder
  const found = [...paths].map((each) => ({ path: each, stats: statAt(root, each) }))
  const vanished = found.filter((each) => each.stats === 'absent' && !isScratch(folder, each.path))
  if (vanished.length === 0) return folder
  // A folder is also reported for what happens inside it, and a new one is not yet watched.
  const isRemade = [statAt(root, path), ...found.map(({ stats }) => stats)].some(
    (stats) => typeof stats === 'object' && (!stats.isDirectory() || stats.birthtimeMs >= since),
  )
  const some = vanished.slice(0, MAX_VANISHED).map((each) => each.path)
  return { ...folder, vanished: some, ...(!isRemade && { isRemoved: true }) }
}
