import { statSync } from 'node:fs'
import { join } from 'node:path'
import { foldersAbove, isWithin } from '../../files/paths.ts'
import { orUndefined } from '../../files/stat.ts'
import type { Folder } from '../folder.ts'
import { IGNORE_FILE } from '../index/ignore-rules.ts'

function isEndless(path: string): boolean {
  const stats = orUndefined(() => statSync(path, { throwIfNoEntry: false }))
  return stats !== undefined && (stats.isFIFO() || stats.isCharacterDevice())
}

/** Whether ripgrep's walk would meet an ignore file that is a pipe or a device, and read for ever. */
export async function hasEndlessRules(folder: Folder, base: string): Promise<boolean> {
  if (process.platform === 'win32') return false
  const above = [base, ...foldersAbove(base)].flatMap((each) => [
    join(each, IGNORE_FILE),
    join(each, '.git', 'info', 'exclude'),
  ])
  const below = (await folder.inventory.ignoreFiles()).filter((path) => isWithin(base, path))
  return [...above, ...below].some(isEndless)
}
