import type { Uncovered } from '../../../shared/changes.ts'
import { parentPath } from '../../../shared/files.ts'
import { statAt } from '../../folder/disk.ts'
import type { OpenRecord, Touched } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { CLOCK_SLACK_MS } from './attribution.ts'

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
function describeTouch(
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

/** What a command has touched so far, with what the watcher has just `seen` in each such folder. */
export function touchedBy(
  root: string,
  { entries }: Store,
  record: OpenRecord,
  seen: Map<string, Set<string>>,
): OpenRecord['touched'] {
  const touched = new Map(record.touched)
  for (const [path, inside] of seen) {
    const reason = entries.get(path)?.state.skipped
    if (!reason) continue
    const touch = describeTouch(root, { path, reason }, inside, record.startedAt - CLOCK_SLACK_MS)
    touched.set(path, { ...touched.get(path), ...touch })
  }
  return touched
}
