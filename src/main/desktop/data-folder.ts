import { existsSync } from 'node:fs'
import { join } from 'node:path'

/**
 * Commands run in the app's worktrees and read its files, and many tools split a path at a space.
 * So on macOS the data lies beside `Application Support`, unless it is already in there.
 */
export function usualDataFolder(electrons: string, platform = process.platform): string {
  const isInUse = () => existsSync(join(electrons, 'settings.json'))
  if (platform !== 'darwin' || isInUse()) return electrons
  return electrons.replace(/(?<=\/Library)\/Application Support(?=\/[^/]+$)/, '')
}
