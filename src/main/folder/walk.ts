import { ancestorsOf } from '../../shared/files.ts'
import type { Pacer } from './pacer.ts'

/** From a worker, asking for watches is a message to the main thread, so they are asked for in batches. */
const BATCH_SIZE = 200

interface Walker<Directory> {
  pacer: Pacer
  /** Comes before these are visited, so that no change falls between a listing and its watch. */
  watch?: (directories: Directory[]) => unknown
  /** Lists one directory, and gives the subdirectories to go on with. */
  visit: (directory: Directory) => Directory[] | Promise<Directory[]>
}

/** Visits directories outermost first, so that any limit cuts off the deepest. */
export async function walkDirectories<Directory>(
  start: Directory[],
  { pacer, watch, visit }: Walker<Directory>,
): Promise<void> {
  for (let level = start; level.length > 0;) {
    const below: Directory[][] = []
    for (let at = 0; at < level.length; at += BATCH_SIZE) {
      const batch = level.slice(at, at + BATCH_SIZE)
      await watch?.(batch)
      for (const directory of batch) {
        below.push(await visit(directory))
        if (pacer.isDue) await pacer.pause()
      }
    }
    level = below.flat()
  }
}

/** Leaves out the paths that lie below another. The empty path is the whole folder. */
export const outermost = (paths: Set<string>): string[] =>
  paths.has('')
    ? ['']
    : [...paths].filter((path) => !ancestorsOf(path).some((folder) => paths.has(folder)))
