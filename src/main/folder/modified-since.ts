import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { gitStatus } from './git-status.ts'

/** Of these paths and those that git marks, the files that were saved after a moment. */
export async function modifiedSince(root: string, at: number, paths: string[]): Promise<string[]> {
  const marked = (await gitStatus(root)).map(([path]) => path)
  const found = await Promise.all(
    [...new Set([...paths, ...marked])].map(async (path) => {
      const stats = await lstat(join(root, path)).catch(() => undefined)
      return stats?.isFile() && Math.floor(stats.mtimeMs) > at ? [path] : []
    }),
  )
  return found.flat()
}
