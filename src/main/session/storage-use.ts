import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { StorageUse } from '../../shared/files.ts'

const KINDS: Record<string, keyof StorageUse['bytes']> = {
  conversations: 'conversations',
  folders: 'undo',
  worktrees: 'worktrees',
}

/** What vanishes or cannot be read while it is counted takes no space. Links are not followed. */
async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null)
  // A second name for a file of the project's takes no space of its own.
  if (!stats?.isDirectory()) return stats?.nlink === 1 ? stats.size : 0
  let total = 0
  for (const name of await readdir(path).catch(() => [])) total += await sizeOf(join(path, name))
  return total
}

export async function measureStorage(dataDir: string): Promise<StorageUse> {
  const bytes = { conversations: 0, undo: 0, worktrees: 0, other: 0 }
  for (const name of await readdir(dataDir)) {
    bytes[KINDS[name] ?? 'other'] += await sizeOf(join(dataDir, name))
  }
  return { dataDir, bytes }
}
